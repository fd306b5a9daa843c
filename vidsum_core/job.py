"""One video's work as a worker receives it, and what comes back. Light to import."""

import uuid
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from vidsum_core.analysis.downloads import named_image_text_model
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.keys import key_of
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.editing.marks import NO_MARKS, Marks
from vidsum_core.editing.summary import Summary
from vidsum_core.media.sidecars import sidecars_key
from vidsum_core.media.source import FoundVideo, Stamp
from vidsum_core.outputs.record import Record, Row, read_record
from vidsum_core.outputs.stored_marks import read_marks
from vidsum_core.scoring.choice import ModelChoice, Registry, choose_model, find_model
from vidsum_core.settings import EXPORTS, IMAGE_TEXT_SCORER, TIMELINES, FeatureOptions, SummaryOptions
from vidsum_core.store.space import FeatureSpace
from vidsum_core.store.store import Entry, Store
from vidsum_core.store.tracks import views_track

# Raise it when the defaults, the selection or the rendering change. A summary by an earlier method is
# counted and kept, until its settings change or the user passes --redo.
METHOD = 2
_SHAPING = {"budget", "video", "lossless", "keyframes", "exports"}


@dataclass(frozen=True)
class Setup:
    """What all the videos of a run share."""

    options: SummaryOptions
    model: ModelChoice
    out: Path | None  # None when nothing is to be written
    notes: tuple[str, ...] = ()
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    new_marks: dict[str, Marks] = field(default_factory=dict)  # those that this run brings, by content

    @classmethod
    def of(cls, asked: FeatureOptions, out: Path | None = None, registry: Registry | None = None) -> Self:
        """The sources are left out, since they may be many and may hold credentials."""
        fields = asked.model_dump(include=set(SummaryOptions.model_fields))
        fields["store"] = asked.store_folder
        model = choose_model(find_model(fields.pop("model", "salience"), registry), asked)
        fields |= {"model": model.label} if model.label == IMAGE_TEXT_SCORER else {}
        fields |= {"index": True} if model.viewer else {}
        options, notes = SummaryOptions.checked(**fields), []
        model = replace(
            model, about=options.about, image_text_model=options.meaning_settings.get("image_text_model")
        )
        possible = [name for name in options.export_formats if name not in TIMELINES]
        if out and possible != options.export_formats and not find_spec("opentimelineio"):
            options = SummaryOptions.checked(**fields | {"exports": possible})
            notes.append(
                "no timelines (.otio, .edl, .xml) are written, because OpenTimelineIO is not installed. "
                "It has no wheel for Python 3.14: use Python 3.11 to 3.13 to get them"
            )
        return cls(options, model, out, tuple(notes))

    @property
    def store(self) -> Store:
        return Store(self.options.store_folder)

    def marks_of(self, content: str) -> Marks:
        stored = read_marks(self.out, content) if self.out else NO_MARKS
        return stored.overridden_by(self.new_marks.get(content, NO_MARKS))

    def is_analysed(self, content: str | None) -> bool:
        return bool(
            content and Entry(self.store, self.model.space, content, self.options.sound_tracks).is_analysed()
        )

    def has_marks_of(self, record: Record) -> bool:
        try:
            return record.content is None or record.marks_key == self.marks_of(record.content).key
        except VidsumError:  # they are damaged, which is this video's failure alone
            return False

    @cached_property
    def settings_key(self) -> str:
        """Of what the user asked for, so a new default does not change it."""
        asked = self.options.model_dump(include={*_SHAPING, "backbone", "input_size", "sampling"})
        asked |= self._newer_settings
        trained = self.model.scores.name if self.model.folder else None
        return key_of(asked, self.model.label, trained, self.model.space.weights)

    @property
    def _newer_settings(self) -> dict[str, Any]:
        """Those that the first release did not have, unless they are at their defaults."""
        newer = self.options.model_dump(include={"sound_tracks", "path_map"}, exclude_defaults=True)
        return newer | self.options.meaning_settings

    def lacks_views(self, content: str | None) -> bool:
        """Whether the options need an image-text track that the store does not have."""
        if not self.options.needs_views or content is None:
            return self.options.needs_views
        track = views_track(named_image_text_model(self.options.image_text_model).key)
        return not Entry(self.store, self.model.space, content).track_path(track).exists()

    @property
    def failure_key(self) -> str:
        """The settings that decide whether a file can be read at all."""
        names = {"decoder", "video", "lossless", *["budget"] * self.options.lossless, *self._newer_settings}
        return key_of(METHOD, self.options.model_dump(include=names), self.model.space.model_dump())

    def has_settings_of(self, record: Record) -> bool:
        return record.settings_key in (self.settings_key, self._first_release_key)

    @cached_property
    def _first_release_key(self) -> str:
        """Version 1 of the record keyed the settings with that release's defaults filled in."""
        options, model = self.options, self.model
        backbone = options.backbone or "resnet18.a1_in1k"
        space = FeatureSpace(
            backbone=backbone,
            weights=model.space.weights,
            input_size=options.input_size or (96 if backbone == "resnet18.a1_in1k" else None),
            sampling=options.sampling or "2",
        )
        scorer, space = (model.scores.name, model.space) if model.folder else ("salience-1", space)
        asked = options.model_dump(include=_SHAPING) | self._newer_settings
        if options.export_formats == list(EXPORTS):  # its summaries get the newer export with --redo
            asked["exports"] = options.exports.replace(",fcpxml", "")
        return key_of(1, asked, model.label, scorer, space.model_dump())


@dataclass(frozen=True)
class Job:
    video: FoundVideo
    setup: Setup
    folder: str = ""
    thread_budget: ThreadBudget = field(default_factory=ThreadBudget)
    earlier: Summary | None = None  # by an earlier method: its parts are kept
    # It may be a renamed or a replaced video. It is only hashed, and comes again once it has its folder.
    is_unidentified: bool = False
    # When it was first handed out, since a worker that dies may leave its analysis in the store.
    was_analysed: bool | None = None

    @property
    def path(self) -> Path:
        assert self.setup.out is not None
        return self.setup.out / self.folder

    def record(self) -> Record:
        return read_record(self.path) or Record(source=self.video.source)

    def is_finished(self, record: Record, stamp: Stamp) -> bool:
        return self.was_finished(record, stamp) and record.touched(self.path) is not None

    def was_finished(self, record: Record, stamp: Stamp) -> bool:
        """Whatever has become of its files since."""
        return (
            self.setup.has_settings_of(record)
            and record.sidecars_key in (None, sidecars_key(self.video.file))
            and not (self.setup.options.index and self.setup.lacks_views(record.content))
            and (record.run_id == self.setup.run_id or not self.setup.options.redo)
            and record.stamp == stamp
            and bool(stamp.version)
            and self.setup.has_marks_of(record)
        )


@dataclass(frozen=True)
class Outcome:
    row: Row
    reused: bool = False  # another run has finished it since this one was planned
    is_outdated: bool = False  # its parts are those that an earlier method chose
    lost_sound: bool = False  # the source has sound, and its summary has none
    is_over_budget: bool = False  # its kept ranges are
    has_own_budget: bool = False  # from `vidsum open`, in place of the run's
    stops_run: bool = False  # every other video would fail the same way
    set_aside: tuple[str, ...] = ()  # the new names of files that were in the way
