"""Turning whatever went wrong with one video into a sentence, and deciding whether to try again."""

import errno
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from vidsum_core.base.errors import TransientError, UnreadableVideoError, VidsumError
from vidsum_core.base.heartbeat import beat, locked
from vidsum_core.base.urls import escaped, without_credentials
from vidsum_core.job import Job, Outcome
from vidsum_core.outputs.record import ERROR_NAME, LOCK_NAME, Row, sweep

ResultT = TypeVar("ResultT")
_RETRY_DELAYS_SECONDS = (0.5, 2.0)


class DiskFullError(VidsumError):
    pass


def explained(work: Callable[[], ResultT]) -> ResultT:
    """Raises only `VidsumError`s. Their causes are dropped, since a library's message may hold credentials."""
    try:
        return work()
    except VidsumError:
        raise
    except Exception as error:
        explanation = explain(error)
    raise explanation


def explain(error: Exception) -> VidsumError:
    if isinstance(error, VidsumError):
        return error
    detail = without_credentials(escaped(str(error)))
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":  # the second is torch's
        return VidsumError(f"it needs more memory than there is: use fewer --workers. {detail}".strip())
    if not isinstance(error, OSError):
        is_network = type(error).__module__.split(".")[0] in (
            "aiohttp",
            "botocore",
            "httpx",
            "fsspec",
            "requests",
        )
        kind = TransientError if is_network else VidsumError
        return kind(f"unexpected {type(error).__name__}: {detail}")
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DiskFullError("the disk is full: free some space for the results and the store, and run again")
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        return VidsumError(f"no permission to read the source or write the results ({detail})")
    if isinstance(error, FileNotFoundError):
        return TransientError(f"the file has vanished: check that its drive is still there ({detail})")
    if error.errno in (errno.ENOTDIR, errno.EEXIST, errno.ENAMETOOLONG):
        return VidsumError(f"its folder cannot be made ({detail})")
    return TransientError(f"reading or writing failed ({detail})")


def with_retries(work: Callable[[], ResultT]) -> ResultT:
    for delay_seconds in _RETRY_DELAYS_SECONDS:
        try:
            return work()
        except TransientError:
            beat()
            time.sleep(delay_seconds)
    return work()


def failure(job: Job, error: VidsumError) -> Outcome:
    """Also records it in the video's folder, if that can be done."""
    row = Row(
        path=job.video.source,
        folder=job.folder,
        status="failed",
        error=str(error),
        model=job.setup.model.label,
    )
    if job.setup.out is not None and not job.is_unidentified:
        with suppress(OSError, VidsumError), locked(job.path / LOCK_NAME):
            _record_failure(job, row, lasting=isinstance(error, UnreadableVideoError))
    return Outcome(row, stops_run=isinstance(error, DiskFullError))


def _record_failure(job: Job, row: Row, lasting: bool) -> None:
    record = job.record()
    if not record.belongs_to(job.video.source):
        return
    sweep(job.path)
    if not record.has_results:
        record.content = job.setup.store.known_content(job.video.file, job.video.stamp)
        record.size_bytes = job.video.stamp.size_bytes
    if record.row and record.row.status != "failed":
        record.row_before_failure = record.row
    record.stamp, record.row, record.settings_key = job.video.stamp, row, None
    record.failure_key = job.setup.failure_key if lasting else None
    record.put(job.path, {ERROR_NAME: f"{row.path}\n{row.error}\n".encode()})
