"""An output folder as the server sees it: which pages and files it has, and what is open for editing."""

import threading
from pathlib import Path, PurePosixPath

from vidsum_core.archive.manifest import MANIFEST_NAME
from vidsum_core.base.errors import VidsumError
from vidsum_core.editor.background import Background
from vidsum_core.editor.editable import Editable
from vidsum_core.editor.editable_summary import EditableSummary, SummaryWork
from vidsum_core.editor.options import OpenOptions
from vidsum_core.outputs.record import read_record
from vidsum_core.scoring.choice import Registry

_MOST_OPEN = 8  # each holds a video's features in memory
_WAIT_SECONDS = 0.5


class NotReadyError(VidsumError):
    """The store lacks the video, and a worker is analysing it."""


class Workspace:
    def __init__(self, options: OpenOptions, registry: Registry | None = None) -> None:
        if not (options.folder / MANIFEST_NAME).is_file():
            raise VidsumError(f"{options.folder} holds no results: name a folder that was given as --out")
        self.options, self.out, self._registry = options, options.folder, registry
        self.workers, self.searches = Background(), Background()
        self._open: dict[str, Editable] = {}
        self._opening = threading.Lock()

    def result(self, path: str) -> Path:
        """A file that vidsum wrote. Any other in the folder is the user's, and is not served."""
        file = self._within(path)
        record = read_record(file.parent)
        if not (record and file.name in record.files and file.is_file()):
            raise FileNotFoundError(f"there is no result {path}")
        return file

    def content_of(self, page: str) -> str:
        record = read_record(self._within(page))
        if not (record and record.content):
            raise FileNotFoundError(f"there is no video {page}")
        return record.content

    def editable(self, page: str) -> Editable:
        """`page` is a video's folder."""
        with self._opening:
            editable = self._open.pop(page, None)
            self._open[page] = editable = (
                editable if editable and editable.is_current() else self._opened(page)
            )
            if len(self._open) > _MOST_OPEN:
                del self._open[next(iter(self._open))]
            return editable

    def _opened(self, page: str) -> Editable:
        self.content_of(page)
        work = SummaryWork.of(self.out, page, self.options.store, self._registry)
        if work.needs_analysis or ("analyse", page) in self.workers.tasks:
            task = self.workers.follow(
                ("analyse", page), lambda tell: work.run(tell, writes=False), _WAIT_SECONDS
            )
            if not task.ended.is_set():
                raise NotReadyError(
                    f"The store lacks this video, so it is being analysed: {task.share or 0:.0%}"
                )
            if task.error:
                raise VidsumError(task.error)
        return EditableSummary(work)

    def _within(self, path: str) -> Path:
        """Only by its plain name: with no "..", and through no link."""
        found = self.out / path
        if "\0" in path or PurePosixPath(path).is_absolute() or found.resolve() != found:
            raise FileNotFoundError(f"there is no result {path}")
        return found
