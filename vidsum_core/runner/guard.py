"""Inside a worker process: end it if its video hangs, and know which video ended the last one.

A video leaves a note while it runs. If the process dies, the note stays, with what Python's fault
handler had to say. So the video that was running takes the blame, and not one that merely waited.
"""

import faulthandler
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from vidsum_core.base.errors import UnreadableVideoError, VidsumError
from vidsum_core.base.heartbeat import watched_by
from vidsum_core.base.keys import key_of
from vidsum_core.job import Job, Outcome
from vidsum_core.runner.faults import explain, failure
from vidsum_core.runner.progress import VideoProgress

_STARTED = "started\n"
# The first death may have been somebody else's doing.
_DEATHS_TO_BLAME = 2
_IN_PLAIN_READ = re.compile(r" in (stamp|content_hash)$", re.MULTILINE)  # a line of a traceback
_BEAT_SECONDS = 0.25
_one_video_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Guard:
    notes: Path  # a folder of this run alone, which the workers share
    stall_seconds: float

    def run(self, job: Job, work: Callable[[Job], Outcome]) -> Outcome:
        note_path, progress = self._note_path(job), self.progress(job)
        with _one_video_at_a_time:
            try:
                with note_path.open("a+", errors="replace") as note:
                    note.seek(0)
                    if (earlier := note.read()).count(_STARTED) >= _DEATHS_TO_BLAME:
                        return failure(job, self._cause(earlier, job))
                    note.write(_STARTED)
                    note.flush()
                    with watched_by(_Watchdog(note, progress, self.stall_seconds)):
                        return work(job)
            except OSError as error:
                return failure(job, explain(error))
            finally:
                with suppress(OSError):
                    note_path.unlink()
                progress.finish()

    def progress(self, job: Job) -> VideoProgress:
        return VideoProgress(self._note_path(job).with_suffix(".share"), job)

    def _note_path(self, job: Job) -> Path:
        return self.notes / f"{key_of(job.video.source)}.note"

    def _cause(self, note: str, job: Job) -> VidsumError:
        """The file is blamed, and so skipped from now on, only if nothing else explains both deaths."""
        hangs, crashes = note.count("Timeout ("), note.count("Fatal Python error")
        silence = f"with no progress for {self.stall_seconds:g} s"
        if hangs + crashes < _DEATHS_TO_BLAME:
            return VidsumError("its worker was killed, probably for lack of memory: use fewer --workers")
        if not hangs:
            return UnreadableVideoError("the file crashed the decoder, and is probably damaged")
        if _IN_PLAIN_READ.search(note) or job.video.file.is_on_network():
            return VidsumError(f"reading hung, {silence}: check the network or the drive, and run again")
        return UnreadableVideoError(f"the decoder hung, {silence}: the file may be damaged")


class _Watchdog:
    """The fault handler's timer runs outside the interpreter, so it fires even if native code never returns."""

    def __init__(self, note: TextIO, progress: VideoProgress, stall_seconds: float) -> None:
        self._note, self._progress, self._stall_seconds = note, progress, stall_seconds
        self._armed_at = 0.0
        faulthandler.enable(note)
        self.beat(None, None)

    def beat(self, analysed: float | None, encoded: float | None) -> None:
        self._progress.advance(analysed, encoded)
        if (now := time.monotonic()) - self._armed_at > _BEAT_SECONDS:
            self._armed_at = now
            faulthandler.dump_traceback_later(self._stall_seconds, file=self._note, exit=True)

    def pause(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self._armed_at = 0.0

    def close(self) -> None:
        self.pause()
        faulthandler.disable()
