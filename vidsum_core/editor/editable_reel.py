"""A reel, chosen again from the videos that the store has, with the settings of the run that made it."""

import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Self
from urllib.parse import quote

from pydantic import ValidationError

from vidsum_core.archive.manifest import MANIFEST_NAME
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import watched_by
from vidsum_core.editing.choose import footage_of
from vidsum_core.editing.edit import Footage
from vidsum_core.editing.film import Reel
from vidsum_core.editor.background import OnProgress
from vidsum_core.editor.editable import OVER_BUDGET, Choice, Editable, Placed
from vidsum_core.job import Job
from vidsum_core.outputs.pages.reel_page import parts_on_timeline, reel_page
from vidsum_core.outputs.record import Row, store_of
from vidsum_core.outputs.reel_record import OwnBudget, ReelRecord
from vidsum_core.outputs.stored_marks import marked_contents, read_marks
from vidsum_core.pipeline import analyse
from vidsum_core.runner.local import child_processes
from vidsum_core.runner.reel import ReelRun, remembered_options
from vidsum_core.runner.reel_sources import reel_sources
from vidsum_core.scoring.choice import Registry
from vidsum_core.settings import ReelOptions


@dataclass(frozen=True)
class ReelWork:
    options: ReelOptions
    registry: Registry | None
    inputs_key: str | None  # of its last run

    @classmethod
    def of(cls, out: Path, name: str, store: Path | None, registry: Registry | None) -> Self:
        record = ReelRecord.read(out, name)
        options = remembered_options(out, name, store=store_of(record.settings, store))
        return cls(options, registry, record.inputs_key)

    def stored_reel(self) -> Reel | None:
        with suppress(OSError, ValidationError):
            return Reel.read(self.options.out / f"{self.options.name}.json")
        return None

    @property
    def needs_analysis(self) -> bool:
        """Only for the videos that are in the film. New ones wait for the next `vidsum reel`."""
        plan, reel = ReelRun(self.options, self.registry).plan, self.stored_reel()
        shown = {clip.source for clip in reel.clips} if reel else set()
        return any(job.video.source in shown and plan.needs_analysis(job.video) for job in plan.jobs)

    def analyse(self, on_progress: OnProgress) -> None:
        run = ReelRun(self.options, self.registry)
        run.on_progress.append(on_progress)
        run.work(child_processes)


class EditableReel(Editable):
    def __init__(self, work: ReelWork) -> None:
        self._work, self._name, out = work, work.options.name, work.options.out
        run = ReelRun(work.options, work.registry)
        unread = {job.video.source for job in run.plan.jobs if run.plan.needs_analysis(job.video)}
        self._setup = run.plan.setup
        self._shown = reel_sources([video for video in run.videos if video.source not in unread], self._setup)
        if not self._shown:
            raise VidsumError("none of its videos is in the store: run `vidsum reel` again")
        self._known = {video.source for video in run.videos} - unread
        self._chosen: tuple[object, Reel | VidsumError] | None = None
        self._footage = lru_cache(maxsize=16)(
            lambda index: footage_of(analyse(Job(self._shown[index].video, self._setup)))
        )
        super().__init__(
            out, [Placed(each.content, each.start_seconds, each.duration_seconds) for each in self._shown]
        )

    def is_current(self) -> bool:
        return ReelRecord.read(self.out, self._name).inputs_key in (None, self._work.inputs_key)

    def footage(self, index: int) -> tuple[Footage, Path]:
        video = self._shown[index].video
        video.file.check_unchanged(video.stamp)
        return self._footage(index), self._shown[index].stills_path

    def choice(self) -> Choice:
        own, reel, record = (
            OwnBudget.read(self.out, self._name),
            self._reel(),
            ReelRecord.read(self.out, self._name),
        )
        budget = own.budget if own else self._work.options.budget
        if isinstance(reel, VidsumError):
            return Choice([], budget, bool(own), remark=str(reel))
        stored, touched, film = self._work.stored_reel(), record.touched(self.out), f"{self._name}.mp4"
        is_rendered = bool(
            stored and record.inputs_key and touched is not None and stored.clips == reel.clips
        )
        has_film = is_rendered and film in record.files and film not in (touched or ())
        return Choice(
            parts_on_timeline(reel, self._shown),
            budget,
            bool(own),
            is_rendered,
            f"{quote(film)}?{record.render_key}" if has_film else None,
            OVER_BUDGET * reel.is_over_budget,
        )

    def set_budget(self, budget: str | None) -> str | None:
        before = OwnBudget.read(self.out, self._name)
        own = OwnBudget(budget=budget, in_place_of=self._work.options.budget) if budget else None
        OwnBudget.put(self.out, self._name, own)
        return before.budget if before else None

    def html(self, data: Mapping[str, object]) -> str:
        if isinstance(reel := self._work.stored_reel() or self._reel(), VidsumError):
            raise reel
        files = ReelRecord.read(self.out, self._name).files
        linked = sorted(
            (name for name in files if not name.endswith((".html", ".js"))),
            key=lambda name: ".mp4" not in name,
        )
        return reel_page(self._name, reel, self._shown, linked, (self.out / MANIFEST_NAME).exists(), data)

    def render(self, on_progress: OnProgress) -> None:
        with watched_by(_Encoding(on_progress)):
            self._run().finish()

    def _reel(self) -> Reel | VidsumError:
        contents = sorted(marked_contents(self.out) & {source.content for source in self.sources})
        key = (
            OwnBudget.read(self.out, self._name),
            [(each, read_marks(self.out, each).ranges) for each in contents],
        )
        if self._chosen is None or self._chosen[0] != key:
            try:
                self._chosen = key, self._run().choose().reel
            except VidsumError as error:
                self._chosen = key, error
        return self._chosen[1]

    def _run(self) -> ReelRun:
        """Of just the videos on the timeline, so that the film is what the page shows."""
        run, stored = ReelRun(self._work.options, self._work.registry), self._work.stored_reel()
        reasons = stored.left_out if stored else {}
        run.tally.failed += [
            Row(
                path=video.source,
                folder="",
                status="failed",
                error=reasons.get(video.source, "it is not analysed yet"),
            )
            for video in run.videos
            if video.source not in self._known
        ]
        return run


@dataclass(frozen=True)
class _Encoding:
    """Passes on this thread's progress. Other threads encode previews meanwhile."""

    on_progress: OnProgress
    thread: int = field(default_factory=threading.get_ident)

    def beat(self, analysed: float | None, encoded: float | None) -> None:
        if encoded is not None and threading.get_ident() == self.thread:
            self.on_progress(encoded)

    def pause(self) -> None: ...
    def close(self) -> None: ...
