"""How far a video has come, in a file that its worker writes and the run reads."""

import time
from contextlib import suppress
from pathlib import Path

from vidsum_core.job import Job

_ANALYSIS_SHARE = 0.58  # of the work on a video that is also encoded
_WRITE_SECONDS = 1.0


class VideoProgress:
    def __init__(self, path: Path, job: Job) -> None:
        self._path, options = path, job.setup.options
        encodes = job.setup.out is not None and options.video and not options.lossless
        self._analysis_share = _ANALYSIS_SHARE if encodes else 1.0
        self._before_encoding = 0.0  # stays so if the store has the analysis
        self._written_at = time.monotonic()

    def advance(self, analysed: float | None, encoded: float | None) -> None:
        if analysed is not None:
            self._before_encoding = analysed * self._analysis_share
        elif encoded is None:
            return
        if (now := time.monotonic()) - self._written_at > _WRITE_SECONDS:
            self._written_at = now
            self._write(self._before_encoding + (1 - self._before_encoding) * (encoded or 0))

    def finish(self) -> None:
        """The run learns of the outcome only when the whole batch is through."""
        self._write(1)

    def share(self) -> float:
        try:
            return float(self._path.read_text())
        except (OSError, ValueError):
            return 0.0

    def forget(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _write(self, share: float) -> None:
        with suppress(OSError):
            self._path.write_text(f"{share:.3f}")
