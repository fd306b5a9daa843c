"""A reel's way: the workers fill the store, and then one process chooses from it and writes the film."""

import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from vidsum_core.analysis.tracks import Tracks
from vidsum_core.archive.plan import plan_reel
from vidsum_core.base.budget import Budget
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.keys import key_of
from vidsum_core.base.text import counted, some_of
from vidsum_core.base.urls import is_url, source_name, without_credentials
from vidsum_core.editing.choose import Scores
from vidsum_core.editing.edit import Part
from vidsum_core.editing.film import Clip, Reel, chapters_of, film_of
from vidsum_core.editing.reel import Offer, Pace, offer_of, parts_of, shortlist, spend
from vidsum_core.job import METHOD, Job, Setup
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.reel_files import ChosenReel, write_reel_files
from vidsum_core.outputs.reel_record import ReelRecord
from vidsum_core.pipeline import analyse, score
from vidsum_core.runner.faults import explained
from vidsum_core.runner.local import this_process
from vidsum_core.runner.run import Run
from vidsum_core.scoring.choice import Registry
from vidsum_core.settings import ReelOptions

ResultT = TypeVar("ResultT")
_NOT_REMEMBERED = {"out", "marks", "redo", "workers", "cluster"}


@dataclass(frozen=True)
class MadeReel:
    reel: Reel
    is_reused: bool  # nothing had changed
    notes: list[str]


class ReelRun(Run):
    """`work` analyses what the store lacks, and `finish` makes the reel."""

    def __init__(self, options: ReelOptions, registry: Registry | None = None) -> None:
        plan, self.videos = plan_reel(options, registry)
        super().__init__(plan, options.stall_seconds)
        self.options, self.out, self._setup = options, options.out, replace(plan.setup, out=options.out)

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
                reel, made_way = chosen.reel, explained(lambda: write_reel_files(chosen, written_as, record))
            record.inputs_key, record.settings = (
                key,
                _remembered(options) | {"model": self._setup.model.label},
            )
            record.write(out)
            edited = record.edited(out)
        notes = ["the kept ranges exceed the budget, so only they are shown"] * reel.is_over_budget
        notes += [f"you have changed {some_of(edited)}, which vidsum leaves alone"] * bool(edited)
        notes += [f"{counted(len(made_way), 'file')} of yours had to make way: {some_of(made_way)}"] * bool(
            made_way
        )
        return MadeReel(reel, is_reused, notes + self.notes())

    def _inputs_key(self) -> str:
        setup, failed, key = self._setup, {row.path for row in self.tally.failed}, ""
        for video in self.videos:
            content = setup.store.known_content(video.file, video.stamp)
            marks = content and setup.marks_of(content).key
            key = key_of(key, video.source, video.source in failed or content or setup.run_id, marks)
        return key_of(key, METHOD, setup.settings_key, self.options.size)


def choose_reel(
    videos: Sequence[FoundVideo], setup: Setup, options: ReelOptions, left_out: dict[str, str] | None = None
) -> ChosenReel:
    """The marks are those of `setup`. `left_out` says why other sources are not among `videos`."""
    left_out = dict(left_out or {})
    contents: dict[str, str] = {}  # by source

    def each(sources: Iterable[FoundVideo], work: Callable[[FoundVideo], ResultT]) -> Iterator[ResultT]:
        """A video that has vanished since its analysis costs only itself."""
        for video in sources:
            try:
                yield explained(partial(work, video))
            except VidsumError as error:
                left_out[video.source] = str(error)

    def scored(video: FoundVideo) -> tuple[Tracks, Scores]:
        tracks = analyse(Job(video, setup))
        return tracks, score(tracks, setup.model)

    def offer(video: FoundVideo) -> Offer:
        offered = offer_of(video, *scored(video), setup.marks_of(contents[video.source]), pace)
        if not offered.moments and not offered.kept:
            left_out[video.source] = (
                "you dropped it" if offered.worth else "it is black, blurred or too short"
            )
        return offered

    originals: dict[str, FoundVideo] = {}
    # Copies get longer names.
    by_name = sorted(videos, key=lambda video: len(video.source))
    for video, content in each(
        by_name, lambda video: (video, setup.store.content_of(video.file, video.stamp))
    ):
        contents[video.source] = content
        if (original := originals.setdefault(content, video)) is not video:
            left_out[video.source] = f"it is a copy of {original.name}"
    budget = Budget.parse(options.budget)
    budget_seconds = budget.duration_seconds or budget.seconds_of(
        sum(each(originals.values(), lambda video: analyse(Job(video, setup)).analysis.duration_seconds))
    )
    pace = Pace.of(budget_seconds, max(len(originals), 1))
    offers, copies = shortlist(each(originals.values(), offer), pace)
    left_out |= {copy.video.source: "it is a near copy of a better video" for copy in copies if not copy.kept}
    bought, spare_seconds = spend(offers, pace)
    parts: list[Part] = []
    for chosen, candidates in bought.items():
        spare_seconds += (before := sum(each.duration_seconds for each in candidates))
        own = parts_of(chosen, candidates, *scored(chosen.video), pace, spare_seconds - before)
        spare_seconds -= sum(part.duration_seconds for part in own)
        parts += own
    if not parts:
        reasons = [f"{source_name(source)}: {why}" for source, why in left_out.items()]
        raise VidsumError(
            f"there is nothing to make a reel of ({some_of(reasons) or 'no moment fits the budget'})"
        )
    edit = film_of(parts, options.name, options.size)
    assert edit.canvas is not None
    clips = [
        Clip(
            source=(source := str(part.footage.file)),
            content=contents[source],
            start_seconds=part.start_seconds,
            end_seconds=part.end_seconds,
            score=part.score,
        )
        for part in edit.parts
    ]
    reel = Reel(
        clips=clips,
        chapters=chapters_of(edit),
        budget_seconds=round(budget_seconds, 6),
        model=setup.model.label,
        left_out=dict(sorted(left_out.items())),
        **asdict(edit.canvas),
    )
    return ChosenReel(edit, reel)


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
        made = run.finish() if out else MadeReel(run.choose().reel, False, run.notes())
    for note in [*(f"{row.path} is left out: {row.error}" for row in failed), *made.notes]:
        warnings.warn(note, stacklevel=2)
    return made.reel


def _remembered(options: ReelOptions) -> dict[str, Any]:
    def lasting(path: str) -> str:
        return without_credentials(path) if is_url(path) else str(Path(path).expanduser().absolute())

    fields = options.model_dump(mode="json", exclude=_NOT_REMEMBERED)
    return fields | {"source": list(map(lasting, options.sources))}
