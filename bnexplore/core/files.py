"""Writing files whole or not at all."""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from secrets import token_hex

from bnexplore.core.errors import InputError


def write_files(contents: Mapping[Path, bytes], *, replace: bool = True, make_folder: bool = False) -> None:
    """Each is written beside its place, and none is moved there until all are on the disk."""
    with ExitStack() as undo:
        moves = {}
        for path, content in contents.items():
            with explaining(path, "written"):
                if make_folder:
                    path.parent.mkdir(parents=True, exist_ok=True)
                target = Path(os.path.realpath(path)) if replace else path  # A symbolic link stays one.
                draft = target.with_name(f".{token_hex(8)}.part")
                _create_like(target, draft)
                undo.callback(draft.unlink, missing_ok=True)
                with draft.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                moves[path] = draft, target
        for path, (draft, target) in moves.items():
            with explaining(path, "written"):
                if not replace:
                    target.touch(exist_ok=False)
                    undo.callback(target.unlink)
                draft.replace(target)
        undo.pop_all()


def _create_like(target: Path, draft: Path) -> None:
    """A rename ignores the permissions of the file that it replaces, and would drop them."""
    if not target.exists():
        return draft.touch(exist_ok=False)
    if not (target.is_file() and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, "It is read-only, or not a file")
    draft.touch(0o600, exist_ok=False)
    with suppress(OSError, AttributeError):  # Not every user, disk and system may set these.
        os.chown(draft, -1, target.stat().st_gid)
        os.chown(draft, target.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copystat(target, draft)
    return None


@contextmanager
def explaining(path: Path, action: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = "Check the path, that the file isn't open, and that the disk has room."
        raise InputError(
            f"“{path}” can't be {action}: {error.strerror}. {remedy if action == 'written' else 'Check the path.'}"
        ) from None
