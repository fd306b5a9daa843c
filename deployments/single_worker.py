"""One child process and no server, for a single video. A crash or a hang still ends with a reason."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from vidsum_core.archive.guard import Guard
from vidsum_core.archive.job import Job, Outcome
from vidsum_core.archive.plan import Plan
from vidsum_core.archive.readiness import Readiness
from vidsum_core.archive.run import WorkerLostError
from vidsum_core.archive.video_work import work_on
from vidsum_core.machine import usable_cores


class SingleWorker:
    count = 1

    def __init__(self) -> None:
        self.cores_each = self.cores_a_machine = usable_cores()
        self.pool = _new_pool()

    def submit(self, batch: list[Job], guard: Guard) -> Future[list[Outcome]]:
        result: Future[list[Outcome]] = Future()

        def settle(done: Future[list[Outcome]]) -> None:
            if result.set_running_or_notify_cancel():
                if error := done.exception():
                    result.set_exception(WorkerLostError() if isinstance(error, BrokenProcessPool) else error)
                else:
                    result.set_result(done.result())

        try:
            submitted = self.pool.submit(_work, batch, guard)
        except BrokenProcessPool:
            self.pool = _new_pool()
            submitted = self.pool.submit(_work, batch, guard)
        submitted.add_done_callback(settle)
        return result


@contextmanager
def single_worker(plan: Plan) -> Iterator[SingleWorker]:
    worker = SingleWorker()
    try:
        worker.pool.submit(Readiness.of(plan).load_models).result()
        yield worker
    finally:
        for child in multiprocessing.active_children():
            child.kill()
        worker.pool.shutdown()


def _work(batch: list[Job], guard: Guard) -> list[Outcome]:
    return [guard.run(job, work_on) for job in batch]


def _new_pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)


def _follow_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
