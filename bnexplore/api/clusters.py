"""Running resamples, sweeps and chains on a Dask cluster."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from bnexplore.core.errors import InputError
from bnexplore.core.tasks import Workers, distributing_to

_BATCH_SECONDS = 0.3


@contextmanager
def cluster(scheduler: str, timeout: float = 10) -> Iterator[None]:
    """Within this block, resamples, sweeps and chains run on the Dask cluster at that address. Results don't change.

    The table is sent to the cluster for the length of each job. Each worker needs the same version of bnexplore.
    `timeout` is how many seconds to wait for the scheduler, and for another worker once the last is lost.
    """
    try:
        import dask
        from distributed import Client, Future
    except ImportError:
        raise InputError('A cluster needs Dask. In the project\'s folder, run: pip install ".[dask]"') from None
    try:
        client = Client(scheduler, timeout=timeout, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at “{scheduler}”. Check that it is running, and the address, "
            "which looks like tcp://HOST:8786."
        ) from None

    def send(shared: Any) -> Any:
        """As the result of a task, which the scheduler redoes if a worker dies. Hence the large graph."""
        check()
        return client.submit(pickle.loads, pickle.dumps(shared), pure=False)

    def check() -> None:
        try:
            client.wait_for_workers(1, timeout)
        except (OSError, RuntimeError):
            raise InputError(
                f"The Dask cluster at “{scheduler}” has no worker left, or no longer answers. "
                "Start its workers again, or run without a cluster."
            ) from None

    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        _check_workers(client)
        executor, threads = client.get_executor(pure=False), sum(client.nthreads().values())
        with distributing_to(Workers(executor, threads, _BATCH_SECONDS, send, Future.release, check)):
            yield


def _check_workers(client: Any) -> None:
    found = client.run(version, "bnexplore", on_error="return")
    if not found:
        raise InputError("The Dask scheduler has no workers. Start some with `dask worker ADDRESS`.")
    for address, theirs in found.items():
        if theirs != version("bnexplore"):
            raise InputError(f"The worker at {address} lacks bnexplore {version('bnexplore')}. Install it there.")
