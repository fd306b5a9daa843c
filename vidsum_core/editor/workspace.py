"""An output folder as the server sees it: which pages and files it has, and what is open for editing."""

import threading
from pathlib import Path, PurePosixPath

from vidsum_core.archive.manifest import MANIFEST_NAME
from vidsum_core.base.errors import VidsumError
from vidsum_core.editor.background import Background
from vidsum_core.editor.editable import Editable
from vidsum_core.editor.editable_reel import EditableReel, ReelWork
from vidsum_core.editor.editable_summary import EditableSummary, SummaryWork
from vidsum_core.editor.options import OpenOptions
from vidsum_core.outputs.ledger import Ledger
from vidsum_core.outputs.record import read_record
from vidsum_core.outputs.reel_record import ReelRecord, reel_names
from vidsum_core.scoring.choice import Registry

_MOST_OPEN = 8  # each holds a video's features in memory
_WAIT_SECONDS = 0.5


class NotReadyError(VidsumError):
    """The store lacks the video, and a worker is analysing it."""


class Workspace:
    def __init__(self, options: OpenOptions, registry: Registry | None = None) -> None:
        if not (options.folder / MANIFEST_NAME).is_file() and not reel_names(options.folder):
            raise VidsumError(f"{options.folder} holds no results: name a folder that was given as --out")
        self.options, self.out, self._registry = options, options.folder, registry
        self.workers, self.searches = Background(), Background()
        self._open: dict[str, Editable] = {}
        self._opening = threading.Lock()

    def result(self, path: str) -> Path:
        """A file that vidsum wrote. Any other in the folder is the user's, and is not served."""
        file = self._within(path)
        records: list[Ledger | None] = [read_record(file.parent)]
        records += [
            ReelRecord.read(self.out, name) for name in reel_names(self.out) if file.parent == self.out
        ]
        if not (any(record and file.name in record.files for record in records) and file.is_file()):
            raise FileNotFoundError(f"there is no result {path}")
        return file

    def content_of(self, page: str) -> str:
        record = read_record(self._within(page))
        if not (record and record.content):
            raise FileNotFoundError(f"there is no video {page}")
        return record.content

    def editable(self, page: str) -> Editable:
        """`page` is a video's folder, or a reel's page."""
        with self._opening:
            editable = self._open.pop(page, None)
            self._open[page] = editable = (
                editable if editable and editable.is_current() else self._opened(page)
            )
            if len(self._open) > _MOST_OPEN:
                del self._open[next(iter(self._open))]
            return editable

    def reel_pages(self) -> list[str]:
        return [f"{name}.html" for name in reel_names(self.out)]

    def _opened(self, page: str) -> Editable:
        if page in self.reel_pages():
            reel = ReelWork.of(self.out, page.removesuffix(".html"), self.options.store, self._registry)
            self._fill_store(page, reel)
            return EditableReel(reel)
        self.content_of(page)
        summary = SummaryWork.of(self.out, page, self.options.store, self._registry)
        self._fill_store(page, summary)
        return EditableSummary(summary)

    def _fill_store(self, page: str, work: SummaryWork | ReelWork) -> None:
        if ("analyse", page) in self.workers.tasks or work.needs_analysis:
            task = self.workers.follow(("analyse", page), work.analyse, _WAIT_SECONDS)
            if not task.ended.is_set():
                raise NotReadyError(
                    f"The store lacks this footage, so it is being analysed: {task.share or 0:.0%}"
                )
            if task.error:
                raise VidsumError(task.error)

    def _within(self, path: str) -> Path:
        """Only by its plain name: with no "..", and through no link."""
        found = self.out / path
        if "\0" in path or PurePosixPath(path).is_absolute() or found.resolve() != found:
            raise FileNotFoundError(f"there is no result {path}")
        return found
