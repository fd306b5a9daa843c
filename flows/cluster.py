"""The Dask cluster of a run: a local one sized to the machine, or the user's."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress

import dask
import distributed
import psutil
from dask.system import CPU_COUNT
from distributed.system import MEMORY_LIMIT
from prefect import get_client
from prefect.settings import PREFECT_API_URL, temporary_settings
from prefect_dask.task_runners import DaskTaskRunner

from vidsum.flows.warm_start import START_METHOD, warm_workers
from vidsum.flows.worker_checks import check_workers
from vidsum.tasks.reporting import CATCH_UP_SECONDS, send_what_is_left
from vidsum.tasks.video import Assignment, process_batch
from vidsum_core.archive.plan import Plan
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import fitting_workers
from vidsum_core.job import Job, Outcome
from vidsum_core.runner.faults import explain, failure
from vidsum_core.runner.guard import Guard
from vidsum_core.runner.readiness import Readiness
from vidsum_core.runner.run import WorkerLostError
from vidsum_core.settings import SourceOptions

_NO_WORKERS_SECONDS = 60
_LOCAL_CONFIG: dict[str, object] = {
    "distributed.worker.multiprocessing-method": START_METHOD,
    # A video that kills its worker is handed out again by the run, to an idle one.
    "distributed.scheduler.allowed-failures": 0,
    "distributed.scheduler.work-stealing": False,
    # Results are tiny, so there is nothing to spill or to wait for.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


@contextmanager
def dask_workers(
    plan: Plan, options: SourceOptions, work_on: Callable[[Job], Outcome]
) -> Iterator["DaskWorkers"]:
    """Call it inside a flow. Every worker has been checked by the time it yields."""
    readiness = Readiness.of(plan)
    with ExitStack() as stack:
        with get_client(sync_client=True) as prefect:
            api_url = str(prefect.api_url)
        # A worker that is not told the address starts a server of its own.
        stack.enter_context(temporary_settings({PREFECT_API_URL: api_url}))
        cluster = None
        if options.cluster is None:
            warm_workers()
            fit = fitting_workers(CPU_COUNT, MEMORY_LIMIT, plan.setup.options.large_models)
            cluster = stack.enter_context(_local_cluster(min(options.workers or fit, len(plan.jobs))))
        runner = stack.enter_context(
            DaskTaskRunner(
                cluster=cluster,
                address=options.cluster,
                client_kwargs={"timeout": 10 if cluster is None else 60},
            )
        )
        workers = DaskWorkers(runner, options, work_on, is_local=cluster is not None)
        plan.notices += check_workers(
            runner.client, readiness, workers.gpu_slots, None if cluster else api_url
        )
        yield workers
        if cluster is not None:
            _let_workers_report(runner.client)


def _let_workers_report(client: distributed.Client) -> None:
    """They are about to be killed, and their last tasks would show as running for ever."""
    sent = [client.submit(send_what_is_left, workers=[address], pure=False) for address in client.nthreads()]
    with suppress(Exception):  # the work is done, whatever becomes of a worker now
        for future in sent:
            future.result(2 * CATCH_UP_SECONDS)


class DaskWorkers:
    def __init__(
        self,
        runner: DaskTaskRunner,
        options: SourceOptions,
        work_on: Callable[[Job], Outcome],
        is_local: bool,
    ) -> None:
        self._runner, self._most, self._work_on = runner, options.workers, work_on
        try:
            self._client = runner.client
            self._client.wait_for_workers(1, timeout=_NO_WORKERS_SECONDS)
        except (OSError, ValueError):
            raise VidsumError(
                f"there is no Dask scheduler with workers at {options.cluster}: "
                "start `dask scheduler` and `dask worker ADDRESS`, or leave out --cluster"
            ) from None
        described = self._client.scheduler_info(n_workers=-1)["workers"].values()
        self._count, self._counted_at, self._seen_at = len(described), time.monotonic(), time.monotonic()
        threads = min(worker["nthreads"] for worker in described)
        self.cores_each = max(1, CPU_COUNT // len(described)) if is_local else threads
        self.cores_a_machine = CPU_COUNT if is_local else threads
        # Neighbours in this order take different GPUs. A restarted worker keeps its name.
        ordered = sorted(described, key=lambda worker: (worker["host"], str(worker["name"])))
        self.gpu_slots = {worker["name"]: slot for slot, worker in enumerate(ordered)}

    @property
    def count(self) -> int:
        if (now := time.monotonic()) - self._counted_at > 1:
            try:
                self._count, self._counted_at = len(self._client.nthreads()), now
            except (OSError, RuntimeError):
                raise VidsumError(
                    "the Dask scheduler is gone: start it, and run again to do the rest"
                ) from None
            if self._count:
                self._seen_at = now
            elif now - self._seen_at > _NO_WORKERS_SECONDS:
                raise VidsumError(
                    "the Dask cluster has no workers left: start some, and run again to do the rest"
                )
        return max(1, min(self._count, self._most or self._count))

    def submit(self, batch: list[Job], guard: Guard) -> Future[list[Outcome]]:
        submitted = self._runner.submit(
            process_batch, {"assignment": Assignment(self._work_on, batch, guard, self.gpu_slots)}
        )
        result: Future[list[Outcome]] = Future()

        def settle(_: object) -> None:
            if not result.set_running_or_notify_cancel():
                return  # the run has stopped waiting, which is no failure of these videos
            try:
                result.set_result(submitted.result())
            except (distributed.KilledWorker, distributed.client.FutureCancelledError):
                result.set_exception(WorkerLostError())
            except Exception as error:
                result.set_result([failure(job, explain(error)) for job in batch])

        submitted.wrapped_future.add_done_callback(settle)
        return result


@contextmanager
def _local_cluster(workers: int) -> Iterator[distributed.LocalCluster]:
    with dask.config.set(_LOCAL_CONFIG):
        cluster = distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=MEMORY_LIMIT // min(workers, 2),
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
            preload=["vidsum.flows.worker_setup"],
        )
        try:
            yield cluster
        finally:
            # Asking would mean waiting for the videos under way. Every result is written whole, so a kill is safe.
            for nanny in cluster.workers.values():
                nanny.status = distributed.Status.closing_gracefully  # or it would start the worker again
                if nanny.pid:
                    with suppress(psutil.Error):
                        psutil.Process(nanny.pid).kill()
            cluster.close()
