"""Workers that need no server: child processes, or the caller's own."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import replace

from vidsum_core.archive.plan import Plan
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.machine import fitting_workers, limit_library_threads, usable_cores, usable_memory_bytes
from vidsum_core.job import Job, Outcome
from vidsum_core.runner.faults import explained
from vidsum_core.runner.guard import Guard
from vidsum_core.runner.readiness import Readiness
from vidsum_core.runner.run import WorkerLostError

_MOST_OF_MEMORY = 0.95  # as Dask allows its workers
_WATCH_SECONDS = 0.2


class ThisProcess:
    """With no guard, since that would end the caller's process."""

    count = 1

    def __init__(self) -> None:
        self.cores_each = self.cores_a_machine = usable_cores()

    def submit(self, batch: list[Job], guard: Guard) -> Future[list[Outcome]]:
        from vidsum_core.runner.work import work_on

        result: Future[list[Outcome]] = Future()
        result.set_result([work_on(job) for job in batch])
        return result


@contextmanager
def this_process(plan: Plan) -> Iterator[ThisProcess]:
    yield ThisProcess()


class Children:
    """Each has a pool of its own, since a crash in a shared pool would break every other video."""

    def __init__(self, count: int) -> None:
        self.count, self.cores_a_machine = count, usable_cores()
        self.cores_each = max(1, self.cores_a_machine // count)
        self.pools = [self._new_pool() for _ in range(count)]
        self._idle_slots = list(range(count))

    def submit(self, batch: list[Job], guard: Guard) -> Future[list[Outcome]]:
        slot = self._idle_slots.pop()
        result: Future[list[Outcome]] = Future()

        def settle(done: Future[list[Outcome]]) -> None:
            self._idle_slots.append(slot)
            if result.set_running_or_notify_cancel():
                if error := done.exception():
                    result.set_exception(WorkerLostError() if isinstance(error, BrokenProcessPool) else error)
                else:
                    result.set_result(done.result())

        try:
            submitted = self.pools[slot].submit(_work, batch, guard, slot)
        except BrokenProcessPool:
            self.pools[slot] = self._new_pool()
            submitted = self.pools[slot].submit(_work, batch, guard, slot)
        submitted.add_done_callback(settle)
        return result

    def _new_pool(self) -> ProcessPoolExecutor:
        most_bytes = round(_MOST_OF_MEMORY * usable_memory_bytes() / min(self.count, 2))
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent, (most_bytes,))


@contextmanager
def child_processes(plan: Plan, most: int | None = None) -> Iterator[Children]:
    """A crash or a hang costs only its own video, and still ends with a reason."""
    others = set(multiprocessing.active_children())
    fit = fitting_workers(large_models=plan.setup.options.large_models)
    children, readiness = Children(min(most or fit, len(plan.jobs))), Readiness.of(plan)
    limits = limit_library_threads()
    try:
        checks = [pool.submit(_load_models, readiness, slot) for slot, pool in enumerate(children.pools)]
        try:
            plan.notices += [note for check in checks for note in check.result()]
        except BrokenProcessPool:
            raise VidsumError(
                "a worker died while it loaded the models, probably for lack of memory"
            ) from None
        yield children
    finally:
        for name in limits:  # the caller may go on to train, with all its cores
            os.environ.pop(name, None)
        for child in set(multiprocessing.active_children()) - others:
            child.kill()
        for pool in children.pools:
            pool.shutdown()


def _load_models(readiness: Readiness, slot: int) -> list[str]:
    notes = explained(lambda: readiness.load_models(slot))
    gc.freeze()  # no collection needs to visit the imported libraries
    return notes


def _work(batch: list[Job], guard: Guard, slot: int) -> list[Outcome]:
    from vidsum_core.runner.work import work_on  # the parent needs none of what this imports

    jobs = (replace(job, thread_budget=replace(job.thread_budget, gpu_slot=slot)) for job in batch)
    return [guard.run(job, work_on) for job in jobs]


def _follow_parent(most_bytes: int) -> None:
    """End with the parent, or before one video takes the memory of the others."""
    import psutil

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            while parent.is_alive() and psutil.Process().memory_info().rss < most_bytes:
                parent.join(_WATCH_SECONDS)
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
