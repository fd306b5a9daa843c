"""What a page edits: sources laid end to end on one timeline, their marks, and a budget."""

import threading
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, FiniteFloat

from vidsum_core.base.budget import Budget
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.keys import key_of
from vidsum_core.editing.edit import Footage
from vidsum_core.editing.marks import Marks, Verdict
from vidsum_core.editor.background import OnProgress
from vidsum_core.outputs.stills import still_within
from vidsum_core.outputs.stored_marks import change_marks, marked_contents, read_marks

Marking = tuple[FiniteFloat, FiniteFloat, Verdict | None]  # with no verdict, the range is cleared
ValueT = TypeVar("ValueT")
_ROUNDING_SECONDS = 1e-5
OVER_BUDGET = "The kept ranges exceed the budget, so only they are shown."


class Change(BaseModel, extra="forbid"):
    """In seconds of the timeline. A budget that is given as None goes back to the run's."""

    marks: list[Marking] = []
    budget: str | None = None


@dataclass(frozen=True)
class Placed:
    """A source's place on the timeline."""

    content: str
    start_seconds: float
    duration_seconds: float


@dataclass(frozen=True)
class Choice:
    parts: Sequence[tuple[float, float, float]]  # start, end and score, in seconds of the timeline
    budget: str
    has_own_budget: bool
    is_rendered: bool = False
    video_url: str | None = None  # of a video of just these parts
    remark: str = ""


class Editable(ABC):
    def __init__(self, out: Path, sources: Sequence[Placed]) -> None:
        self.out, self.sources, self._lock = out, sources, threading.RLock()
        self.layout = key_of([source.content for source in sources])  # times mean nothing on another

    @abstractmethod
    def is_current(self) -> bool:
        """False once a run has changed its sources or settings."""

    @abstractmethod
    def footage(self, index: int) -> tuple[Footage, Path]:
        """A source, and the file of its stored stills."""

    @abstractmethod
    def choice(self) -> Choice:
        """For the marks and the budget that are on disk now."""

    @abstractmethod
    def set_budget(self, budget: str | None) -> str | None:
        """Returns the one that it replaces."""

    @abstractmethod
    def html(self, data: Mapping[str, object]) -> str: ...

    @abstractmethod
    def render(self, on_progress: OnProgress) -> None: ...

    def state(self) -> dict[str, object]:
        """As editing.js takes it."""
        with self._lock:
            choice, marked = self.choice(), marked_contents(self.out)
        return {
            "layout": self.layout,
            "parts": choice.parts,
            "budget": choice.budget,
            "hasOwnBudget": choice.has_own_budget,
            "isRendered": choice.is_rendered,
            "videoFile": choice.video_url,
            "remark": choice.remark,
            "marks": [
                on_timeline(source, mark.start_seconds, mark.end_seconds, mark.verdict)
                for source in self.sources
                if source.content in marked
                for mark in read_marks(self.out, source.content).ranges
                if mark.start_seconds < source.duration_seconds
            ],
        }

    def change(self, change: Change) -> Change:
        """Returns the change that takes it back. One that leaves nothing to show is refused."""
        if change.budget is not None:
            Budget.parse(change.budget)
        if any(start >= end for start, end, _ in change.marks):
            raise VidsumError("a mark must end after it starts")
        with self._lock:
            had_parts, undo = self.choice().parts, self._apply(change)
            if had_parts and not (choice := self.choice()).parts:
                self._apply(undo)
                raise VidsumError(choice.remark)
        return undo

    def still(self, start_seconds: float, end_seconds: float) -> bytes:
        index, start, end = next(self._pieces(start_seconds, end_seconds), (None, 0, 0))
        if index is None:
            raise VidsumError("that time lies outside the footage")
        return still_within(*self.footage(index), start, end).jpeg

    def _apply(self, change: Change) -> Change:
        """Each source's marks are read, changed and written in one step, so no other tab's change is lost."""
        by_source: dict[int, list[Marking]] = {}
        for start, end, verdict in change.marks:
            for index, *within in self._pieces(start, end):
                by_source.setdefault(index, []).append((within[0], within[1], verdict))
        undo: list[Marking] = []

        def marked(source: Placed, markings: list[Marking], before: Marks) -> Marks:
            after = before
            for start, end, verdict in markings:
                after = after.marked(start, end, verdict)
                undo.append(on_timeline(source, start, end, None))
                undo.extend(
                    on_timeline(source, max(old.start_seconds, start), min(old.end_seconds, end), old.verdict)
                    for old in before.ranges
                    if old.start_seconds < end - _ROUNDING_SECONDS
                    and old.end_seconds > start + _ROUNDING_SECONDS
                )
            return after

        for index, markings in by_source.items():
            change_marks(
                self.out, self.sources[index].content, partial(marked, self.sources[index], markings)
            )
        if "budget" in change.model_fields_set:
            return Change(marks=undo, budget=self.set_budget(change.budget and change.budget.strip()))
        return Change(marks=undo)

    def _pieces(self, start_seconds: float, end_seconds: float) -> Iterator[tuple[int, float, float]]:
        """The range within each source that it touches."""
        first = bisect_right(self.sources, start_seconds, key=lambda source: source.start_seconds) - 1
        for index, source in enumerate(self.sources[max(first, 0) :], max(first, 0)):
            if source.start_seconds >= end_seconds:
                return
            start = max(start_seconds - source.start_seconds, 0)
            end = min(end_seconds - source.start_seconds, source.duration_seconds)
            if end - start > _ROUNDING_SECONDS:
                yield index, start, end


def on_timeline(source: Placed, start: float, end: float, value: ValueT) -> tuple[float, float, ValueT]:
    end = min(end, source.duration_seconds)
    return round(source.start_seconds + start, 6), round(source.start_seconds + end, 6), value
