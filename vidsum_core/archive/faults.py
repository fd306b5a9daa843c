"""Turning whatever went wrong with one video into a sentence, and deciding whether to try again."""

import errno
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from vidsum_core.errors import PassingError, UnreadableVideoError, VidsumError
from vidsum_core.heartbeat import beat
from vidsum_core.video.source import escaped, without_credentials

P = ParamSpec("P")
ResultT = TypeVar("ResultT")
_RETRY_DELAYS_SECONDS = (0.5, 2.0)


class DiskFullError(VidsumError):
    pass


def explained(stage: Callable[P, ResultT]) -> Callable[P, ResultT]:
    """Raise only `VidsumError`s. Their causes are dropped, since a library's message may hold credentials."""

    @wraps(stage)
    def run(*args: P.args, **kwargs: P.kwargs) -> ResultT:
        try:
            return stage(*args, **kwargs)
        except VidsumError:
            raise
        except Exception as error:
            explanation = explain(error)
        raise explanation

    return run


def explain(error: Exception) -> VidsumError:
    if isinstance(error, VidsumError):
        return error
    detail = without_credentials(escaped(str(error)))
    if isinstance(error, MemoryError):
        return VidsumError(f"it needs more memory than there is: use fewer --workers. {detail}".strip())
    if not isinstance(error, OSError):
        is_network = type(error).__module__.split(".")[0] in (
            "aiohttp",
            "botocore",
            "httpx",
            "fsspec",
            "requests",
        )
        kind = PassingError if is_network else VidsumError
        return kind(f"unexpected {type(error).__name__}: {detail}")
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return DiskFullError("the disk is full: free some space for the results and the store, and run again")
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        return VidsumError(f"no permission to read the source or write the results ({detail})")
    if isinstance(error, FileNotFoundError):
        return PassingError(f"the file has vanished: check that its drive is still there ({detail})")
    if error.errno in (errno.ENOTDIR, errno.EEXIST, errno.ENAMETOOLONG):
        return VidsumError(f"its folder cannot be made ({detail})")
    return PassingError(f"reading or writing failed ({detail})")


def with_retries(work: Callable[[], ResultT]) -> ResultT:
    for delay_seconds in _RETRY_DELAYS_SECONDS:
        try:
            return work()
        except PassingError:
            beat()
            time.sleep(delay_seconds)
    return work()


def is_lasting(error: VidsumError) -> bool:
    return isinstance(error, UnreadableVideoError)
