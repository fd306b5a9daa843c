"""One video's summary, chosen again from the store with the settings of the run that made it."""

import posixpath
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from vidsum_core.archive.plan import Plan
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.urls import is_missing, is_url, local_path, source_name
from vidsum_core.editing.choose import choose, footage_of, summary_of
from vidsum_core.editing.edit import Edit, Footage
from vidsum_core.editing.marks import Marks
from vidsum_core.editing.summary import Span, Summary
from vidsum_core.editor.background import OnProgress
from vidsum_core.editor.editable import OVER_BUDGET, Choice, Editable, Placed
from vidsum_core.job import METHOD, Job, Setup
from vidsum_core.media.source import FoundVideo, SourceFile
from vidsum_core.outputs.pages.player_page import curve
from vidsum_core.outputs.pages.video_page import POSTER_NAME, video_page
from vidsum_core.outputs.record import (
    ERROR_NAME,
    KEYFRAME_PREFIX,
    PATHS_NAME,
    SUMMARY_NAME,
    VIDEO_NAMES,
    Record,
    read_record,
    store_of,
)
from vidsum_core.outputs.stored_marks import change_marks, read_marks
from vidsum_core.pipeline import analyse, score
from vidsum_core.runner.local import child_processes
from vidsum_core.runner.run import Run
from vidsum_core.scoring.choice import Registry
from vidsum_core.settings import EXPORTS, SummaryOptions

_UNLINKED = ("index.html", POSTER_NAME, PATHS_NAME, ERROR_NAME, KEYFRAME_PREFIX)


@dataclass(frozen=True)
class SummaryWork:
    """The job that made a summary, to be done again."""

    job: Job
    record: Record

    @classmethod
    def of(cls, out: Path, folder: str, store: Path | None, registry: Registry | None) -> Self:
        record = read_record(out / folder)
        if record is None or record.content is None:
            raise VidsumError("it has no summary: run `vidsum summarize` again")
        if record.is_replaced or is_missing(record.source):
            raise VidsumError(f"its source {record.source} is gone: if it has moved, summarize it from there")
        source = record.source
        file = SourceFile.of(source) if is_url(source) else SourceFile(str(local_path(source)))
        video = FoundVideo(file, posixpath.join(posixpath.dirname(folder), source_name(source)), file.stamp())
        for settings in [record.options] if record.options else _likely_settings(out / folder, record):
            options = SummaryOptions.checked(**settings | {"store": store_of(record.options, store)})
            setup = Setup.of(options, out, registry)
            if setup.has_settings_of(record):
                break
        if setup.store.content_of(file, video.stamp) != record.content:
            raise VidsumError("its source has changed since it was summarized: run `vidsum summarize` again")
        return cls(Job(video, setup, folder), record)

    @property
    def needs_analysis(self) -> bool:
        plan = Plan(self.job.setup)
        return plan.needs_analysis(self.job.video) or plan.lacks_views(self.job.video)

    def analyse(self, on_progress: OnProgress) -> None:
        self.run(on_progress, writes=False)

    def run(self, on_progress: OnProgress, writes: bool = True) -> None:
        """In a guarded worker, as the command does it."""
        setup = replace(self.job.setup, out=self.job.setup.out if writes else None)
        run = Run(Plan(setup, [replace(self.job, setup=setup)]))
        run.on_progress.append(on_progress)
        if failed := run.work(child_processes).failed:
            raise VidsumError(failed[0].error)


def _likely_settings(folder: Path, record: Record) -> list[dict[str, Any]]:
    """Earlier releases did not note them. The features were either the default ones, or named."""
    if (summary := _stored_summary(folder)) is None:
        raise VidsumError(f"its {SUMMARY_NAME} is missing or spoilt: run `vidsum summarize` again")
    exports = [name for name in EXPORTS if f"summary.{name}" in record.files]
    settings = {
        **summary.settings,
        "model": summary.model,
        "video": any(name in record.files for name in VIDEO_NAMES),
        "keyframes": any(name.startswith(KEYFRAME_PREFIX) for name in record.files),
        "exports": list(EXPORTS) if {*exports, "fcpxml"} == set(EXPORTS) else exports,
    }
    return [
        settings,
        settings | summary.feature_space.model_dump(include={"backbone", "input_size", "sampling"}),
    ]


def _stored_summary(folder: Path) -> Summary | None:
    with suppress(OSError, ValidationError):
        return Summary.read(folder / SUMMARY_NAME)
    return None


class EditableSummary(Editable):
    def __init__(self, work: SummaryWork) -> None:
        self._work, self._job, setup = work, work.job, work.job.setup
        self._tracks = analyse(work.job)
        self._scores = score(self._tracks, setup.model)
        self._footage = footage_of(self._tracks)
        self._chosen: tuple[Marks, Edit] | None = None
        assert setup.out is not None
        super().__init__(setup.out, [Placed(self._tracks.entry.content, 0, self._footage.duration_seconds)])

    def is_current(self) -> bool:
        then, now, file = self._work.record, self._job.record(), self._job.video.file
        if (now.source, now.content, now.options) != (then.source, then.content, then.options):
            return False
        return is_url(now.source) or (not is_missing(now.source) and file.stamp() == self._job.video.stamp)

    def footage(self, index: int) -> tuple[Footage, Path]:
        return self._footage, self._tracks.entry.stills_path

    def choice(self) -> Choice:
        marks, record = self._marks(), self._job.record()
        choice = Choice([], marks.budget or self._job.setup.options.budget, marks.budget is not None)
        try:
            summary, is_rendered = self._summary(marks, record)
        except VidsumError as error:
            return replace(choice, remark=str(error))
        video = next((name for name in VIDEO_NAMES if is_rendered and name in record.files), None)
        # A video that the user has changed may show anything.
        is_ours = video not in (record.touched(self._job.path) or ())
        remarks = [OVER_BUDGET] * summary.is_over_budget
        remarks += ["An earlier vidsum chose these parts. An edit chooses the rest anew."] * (
            is_rendered and record.method < METHOD
        )
        return replace(
            choice,
            parts=[(part.start_seconds, part.end_seconds, part.score) for part in summary.segments],
            is_rendered=is_rendered,
            video_url=f"{video}?{record.render_key}" if video and is_ours else None,
            remark=" ".join(remarks),
        )

    def set_budget(self, budget: str | None) -> str | None:
        before = self._marks().budget
        change_marks(self.out, self.sources[0].content, lambda marks: replace(marks, budget=budget))
        return before

    def html(self, data: Mapping[str, object]) -> str:
        analysis, record = self._tracks.analysis, self._job.record()
        whole = Edit.of(
            self._footage, [Span(start_seconds=0, end_seconds=analysis.duration_seconds, score=0)]
        )
        summary = self._summary_of(
            whole, self._marks()
        )  # for its shots and facts: the parts come with the state
        drawn = curve(analysis.features.times_seconds, self._scores, analysis.duration_seconds)
        return video_page(
            summary,
            analysis.info,
            self._job.video.name,
            self._job.folder,
            [name for name in record.files if not name.startswith(_UNLINKED)],
            {"curve": drawn, "source": summary.source, **data},
        )

    def render(self, on_progress: OnProgress) -> None:
        self._work.run(on_progress)

    def _marks(self) -> Marks:
        return read_marks(self.out, self.sources[0].content)

    def _summary(self, marks: Marks, record: Record) -> tuple[Summary, bool]:
        """And whether it is the one in the folder."""
        is_finished = record.settings_key and record.marks_key == marks.key
        if (
            is_finished
            and record.touched(self._job.path) is not None
            and (stored := _stored_summary(self._job.path))
        ):
            return stored, True
        if self._chosen is None or self._chosen[0] != marks:
            self._chosen = marks, choose(self._tracks, self._scores, self._job.setup.options, marks)
        return self._summary_of(self._chosen[1], marks), False

    def _summary_of(self, edit: Edit, marks: Marks) -> Summary:
        setup = self._job.setup
        return summary_of(edit, self._tracks, self._scores, setup.model.label, setup.options, marks)
