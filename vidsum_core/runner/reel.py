"""A reel's way: the workers fill the store, and then one process chooses from it and writes the film."""

import tempfile
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from vidsum_core.archive.plan import plan_reel
from vidsum_core.base.budget import Budget
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.keys import key_of
from vidsum_core.base.text import counted, some_of
from vidsum_core.base.urls import is_url, without_credentials
from vidsum_core.editing.film import Reel
from vidsum_core.job import METHOD
from vidsum_core.media.sidecars import sidecars_key
from vidsum_core.outputs.reel_files import ChosenReel, write_reel_files
from vidsum_core.outputs.reel_record import OwnBudget, ReelRecord
from vidsum_core.runner.faults import explained
from vidsum_core.runner.local import this_process
from vidsum_core.runner.reel_choice import choose_reel
from vidsum_core.runner.reel_sources import reel_sources
from vidsum_core.runner.run import Run
from vidsum_core.scoring.choice import Registry
from vidsum_core.settings import ReelOptions

_NOT_REMEMBERED = {"out", "marks", "redo", "workers", "cluster"}


@dataclass(frozen=True)
class MadeReel:
    reel: Reel
    is_reused: bool  # nothing had changed
    notes: list[str]


class ReelRun(Run):
    """`work` analyses what the store lacks, and `finish` makes the reel."""

    def __init__(self, options: ReelOptions, registry: Registry | None = None) -> None:
        # A budget from the page holds against the same command and a plain one, but not against a new budget.
        own, self._asked_budget = OwnBudget.read(options.out, options.name), options.budget
        held = [own.in_place_of, ReelOptions.model_fields["budget"].default] if own else []
        self._overrules = own and Budget.parse(options.budget) not in map(Budget.parse, held)
        if own and not self._overrules:
            options = options.model_copy(update={"budget": str(Budget.parse(own.budget))})
        plan, self.videos = plan_reel(options, registry)
        if options.budget != self._asked_budget:
            plan.notices.append(
                f"the budget is {options.budget}, as set in `vidsum open`: reset it there, or pass another"
            )
        super().__init__(plan, options.stall_seconds)
        self.options, self.out, self._setup = options, options.out, replace(plan.setup, out=options.out)
        film = options.out / f"{options.name}.mp4"
        if film.is_dir() or any(video.file.path == str(film) for video in self.videos):
            raise VidsumError(f"{film} is a source, or holds the results of one: choose another --name")

    def choose(self) -> ChosenReel:
        """From the videos that the store has, with the marks as they now stand. Writes no result."""
        failures = {row.path: row.error or "" for row in self.tally.failed}
        unread = {job.video.source for job in self.plan.jobs if self.plan.needs_analysis(job.video)}
        stored = [
            video for video in self.videos if video.source not in unread and video.source not in failures
        ]
        return choose_reel(
            stored, self._setup, self.options, dict.fromkeys(unread, "it is not analysed yet") | failures
        )

    def finish(self) -> MadeReel:
        options, out = self.options, self.options.out
        with ReelRecord.held(out, options.name) as record:
            key, listing, made_way = self._inputs_key(), out / f"{options.name}.json", []
            edited = record.edited(out)
            is_reused = key == record.inputs_key and not options.redo and record.touched(out) is not None
            if is_reused and listing.name not in edited:
                reel = Reel.read(listing)
            else:
                chosen, written_as = (
                    self.choose(),
                    options.model_copy(update={"exports": self._setup.options.exports}),
                )
                shown = {clip.source for clip in chosen.reel.clips}
                sources = reel_sources((video for video in self.videos if video.source in shown), self._setup)
                reel, made_way = (
                    chosen.reel,
                    explained(lambda: write_reel_files(chosen, sources, written_as, record)),
                )
            record.inputs_key, record.settings = (
                key,
                _remembered(options) | {"model": self._setup.model.label, "budget": self._asked_budget},
            )
            record.write(out)
            if self._overrules:
                OwnBudget.put(out, options.name, None)
            edited = record.edited(out)
        notes = [f"you have changed {some_of(edited)}, which vidsum leaves alone"] * bool(edited)
        notes += [f"{counted(len(made_way), 'file')} of yours had to make way: {some_of(made_way)}"] * bool(
            made_way
        )
        return MadeReel(reel, is_reused, notes + self.notes_on(reel))

    def notes_on(self, reel: Reel) -> list[str]:
        return [
            "the kept ranges exceed the budget, so only they are shown"
        ] * reel.is_over_budget + self.notes()

    def _inputs_key(self) -> str:
        setup, failed, key = self._setup, {row.path for row in self.tally.failed}, ""
        for video in self.videos:
            content = setup.store.known_content(video.file, video.stamp)
            marks = content and setup.marks_of(content).key
            key = key_of(
                key,
                video.source,
                video.source in failed or content or setup.run_id,
                marks,
                sidecars_key(video.file),
            )
        return key_of(key, METHOD, setup.settings_key, self.options.size)


def remembered_options(out: Path, name: str, **changes: Any) -> ReelOptions:
    """Those with which a reel was last made, so that it can be chosen and written again."""
    if not (settings := ReelRecord.read(out, name).settings):
        raise VidsumError(f"there is no reel {name!r} in {out}: make it with `vidsum reel`")
    return ReelOptions.checked(**settings | {"out": out} | changes)


def reel(
    sources: str | Path | Sequence[str | Path],
    budget: str = "2m",
    *,
    out: str | Path | None = None,
    **settings: Any,
) -> Reel:
    """Choose one film from videos, or folders of them. With `out`, also write there all that the command would.

    `settings` are those of `vidsum reel`, such as `size="1280x720"` or `marks="marks.csv"`.
    A file that cannot be read is left out, with a warning. Anything that the caller can put right raises `VidsumError`.
    """
    named = [str(source) for source in ([sources] if isinstance(sources, str | Path) else sources)]
    settings |= {"model": str(settings["model"])} if "model" in settings else {}
    with tempfile.TemporaryDirectory() as nowhere:
        run = ReelRun(ReelOptions.checked(source=named, budget=budget, out=out or nowhere, **settings))
        failed = run.work(this_process).failed
        made = run.finish() if out else MadeReel(chosen := run.choose().reel, False, run.notes_on(chosen))
    for note in [*(f"{row.path} is left out: {row.error}" for row in failed), *made.notes]:
        warnings.warn(note, stacklevel=2)
    return made.reel


def _remembered(options: ReelOptions) -> dict[str, Any]:
    def lasting(path: str) -> str:
        return without_credentials(path) if is_url(path) else str(Path(path).expanduser().absolute())

    fields = options.model_dump(mode="json", exclude=_NOT_REMEMBERED)
    return fields | {"source": list(map(lasting, options.sources))}
