"""Running resamples, sweeps and chains on a Dask cluster."""

import pickle
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from bnexplore.core.errors import InputError
from bnexplore.core.tasks import Workers, distributing_to

_BATCH_SECONDS = 0.3
_KEPT_ON_WORKERS = 4


@contextmanager
def cluster(scheduler: str, timeout: float = 10) -> Iterator[None]:
    """Within this block, resamples, sweeps and chains run on the Dask cluster at that address. Results don't change.

    The table is sent to the cluster. Each worker needs the same version of bnexplore.
    """
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError('A cluster needs Dask. In the project\'s folder, run: pip install ".[dask]"') from None
    try:
        client = Client(scheduler, timeout=timeout, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at “{scheduler}”. Check that it is running, and the address, "
            "which looks like tcp://HOST:8786."
        ) from None
    # The table travels in the task graph on purpose: see `_Sender`.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        _check_workers(client)
        threads = sum(client.nthreads().values())
        with distributing_to(Workers(client.get_executor(pure=False), threads, _BATCH_SECONDS, _Sender(client))):
            yield


def _check_workers(client: Any) -> None:
    found = client.run(version, "bnexplore", on_error="return")
    if not found:
        raise InputError("The Dask scheduler has no workers. Start some with `dask worker ADDRESS`.")
    for address, theirs in found.items():
        if theirs != version("bnexplore"):
            raise InputError(f"The worker at {address} lacks bnexplore {version('bnexplore')}. Install it there.")


class _Sender:
    """Sends the data that tasks share once, as the result of a task, which the scheduler redoes if a worker dies."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.sent: deque[tuple[Any, Any]] = deque(maxlen=_KEPT_ON_WORKERS)

    def __call__(self, shared: Any) -> Any:
        for earlier, future in list(self.sent):
            if earlier is shared:
                return future
        future = self.client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        self.sent.append((shared, future))
        return future
