"""From stored videos to a reel: offers ─ shortlist ─▶ moments within the budget ─ order ─▶ edit."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TypeVar

from vidsum_core.analysis.tracks import Tracks
from vidsum_core.base.budget import Budget
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import some_of
from vidsum_core.base.urls import source_name
from vidsum_core.editing.candidates import Candidate
from vidsum_core.editing.edit import Edit, Part
from vidsum_core.editing.film import Clip, Reel, chapters_of, film_of
from vidsum_core.editing.reel import Offer, Pace, offer_of, parts_of, shortlist, spend
from vidsum_core.job import Job, Setup
from vidsum_core.media.source import FoundVideo
from vidsum_core.outputs.reel_files import ChosenReel
from vidsum_core.pipeline import analyse, score
from vidsum_core.runner.faults import explained
from vidsum_core.scoring.combined import subject_of
from vidsum_core.settings import ReelOptions

ResultT = TypeVar("ResultT")


def choose_reel(
    videos: Sequence[FoundVideo], setup: Setup, options: ReelOptions, left_out: Mapping[str, str]
) -> ChosenReel:
    """The marks are those of `setup`. `left_out` says why other sources are not among `videos`."""
    choice = _Choice(setup, dict(left_out))
    originals, budget = choice.without_copies(videos), Budget.parse(options.budget)
    seconds = budget.duration_seconds or budget.seconds_of(
        sum(choice.each(originals, lambda video: choice.tracks(video).analysis.duration_seconds))
    )
    parts = choice.parts(originals, seconds) if originals and seconds else []
    if not parts:
        reasons = some_of([f"{source_name(source)}: {why}" for source, why in choice.left_out.items()])
        raise VidsumError(f"there is nothing to make a reel of ({reasons or 'no moment fits the budget'})")
    edit = film_of(parts, options.name, options.size)
    return ChosenReel(edit, choice.listing(edit, seconds))


@dataclass
class _Choice:
    setup: Setup
    left_out: dict[str, str]  # why, by source
    contents: dict[str, str] = field(default_factory=dict)  # by source

    def each(self, videos: Iterable[FoundVideo], work: Callable[[FoundVideo], ResultT]) -> Iterator[ResultT]:
        """A video that has vanished since its analysis costs only itself."""
        for video in videos:
            try:
                yield explained(partial(work, video))
            except VidsumError as error:
                self.left_out[video.source] = str(error)

    def tracks(self, video: FoundVideo) -> Tracks:
        return analyse(Job(video, self.setup))

    def without_copies(self, videos: Sequence[FoundVideo]) -> list[FoundVideo]:
        """The shortest path is the original, since copies get longer names."""
        originals: dict[str, FoundVideo] = {}
        for video, content in self.each(
            sorted(videos, key=lambda video: len(video.source)),
            lambda video: (video, self.setup.store.content_of(video.file, video.stamp)),
        ):
            self.contents[video.source] = content
            if (original := originals.setdefault(content, video)) is not video:
                self.left_out[video.source] = f"it is a copy of {original.name}"
        return list(originals.values())

    def parts(self, videos: Sequence[FoundVideo], budget_seconds: float) -> list[Part]:
        pace = Pace.of(budget_seconds, len(videos))
        offers, copies = shortlist(self.each(videos, partial(self._offer, pace)), pace)
        # Accidents and copies were counted too, and the clips that are left may have room after all.
        worthy_count = max(sum(offer.worth > 0 for offer in offers), 1)
        if (roomier := Pace.of(budget_seconds, worthy_count)) != pace:
            pace, again = roomier, dict.fromkeys(offer.video for offer in offers + copies)
            offers, copies = shortlist(self.each(again, partial(self._offer, pace)), pace)
        self.left_out |= {
            copy.video.source: "it is a near copy of a better video" for copy in copies if not copy.kept
        }
        bought, spare_seconds = spend(offers, pace)
        parts: list[Part] = []
        for offer, chosen in bought.items():
            before = sum(each.duration_seconds for each in chosen)
            for own in self.each([offer.video], partial(self._finished, offer, chosen, pace, spare_seconds)):
                spare_seconds -= sum(part.duration_seconds for part in own) - before
                parts += own
        return parts

    def listing(self, edit: Edit, budget_seconds: float) -> Reel:
        assert edit.canvas is not None
        return Reel(
            clips=[
                Clip(
                    source=str(part.footage.file),
                    content=self.contents[str(part.footage.file)],
                    start_seconds=part.start_seconds,
                    end_seconds=part.end_seconds,
                    score=part.score,
                )
                for part in edit.parts
            ],
            chapters=chapters_of(edit),
            budget_seconds=round(budget_seconds, 6),
            model=self.setup.model.label,
            left_out=dict(sorted(self.left_out.items())),
            **asdict(edit.canvas),
        )

    def _offer(self, pace: Pace, video: FoundVideo) -> Offer:
        tracks, model = self.tracks(video), self.setup.model
        marks, subject = self.setup.marks_of(tracks.entry.content), subject_of(tracks, model)
        offer = offer_of(video, tracks, score(tracks, model), marks, pace, subject.found if subject else None)
        if not offer.moments and not offer.kept:
            why = "it is black, blurred or too short"
            why = f"{model.about!r} was not found in it" if subject and not subject.seconds else why
            self.left_out[video.source] = "you dropped it" if offer.worth else why
        return offer

    def _finished(
        self, offer: Offer, chosen: list[Candidate], pace: Pace, spare_seconds: float, video: FoundVideo
    ) -> tuple[Part, ...]:
        tracks = self.tracks(video)
        parts = parts_of(offer, chosen, tracks, score(tracks, self.setup.model), pace, spare_seconds)
        _ = parts[0].footage.header  # a file that no longer opens fails here, by itself
        return parts
