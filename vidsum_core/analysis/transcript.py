"""The transcript track: Whisper hears the stretches with speech, and gives each word its time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from vidsum_core.analysis.downloads import NamedModel
from vidsum_core.base.heartbeat import beat, locked, pause
from vidsum_core.base.machine import ThreadBudget
from vidsum_core.base.ranges import Ranges
from vidsum_core.media.listening import HEARING_RATE, Wave, heard
from vidsum_core.media.source import SourceFile
from vidsum_core.media.subtitles import Cue, Subtitles, language_code
from vidsum_core.store.store import Entry
from vidsum_core.store.subtitles import read_subtitles, write_subtitles
from vidsum_core.store.tracks import Track, transcript_track

if TYPE_CHECKING:
    from vidsum_core.analysis.whisper import Whisper

_MARGIN_SECONDS = 0.2
_LONGEST_SECONDS = 30 - 2 * _MARGIN_SECONDS  # Whisper's window
_SILENCE_SECONDS = 4.0  # over longer silences it makes words up


@lru_cache(maxsize=1)
def load_whisper(model: NamedModel, device: str, gpu_slot: int) -> "Whisper":
    from vidsum_core.analysis.whisper import Whisper

    pause()
    return Whisper(model, device, gpu_slot)


def transcript_of(
    source: SourceFile, entry: Entry, phrases: Ranges, model: NamedModel, device: str, budget: ThreadBudget
) -> Subtitles:
    """A cue for each word. A run that was stopped goes on where it was."""
    track = transcript_track(model.key)
    unfinished = Track(f"begun-{track.name}", track.version, is_of_sound=True)
    with locked(entry.path("locks", ".lock")):
        if (parts := read_subtitles(entry, track)) is None:
            stamp, parts, stretches = (
                source.stamp(),
                read_subtitles(entry, unfinished) or [],
                stretches_of(phrases),
            )
            left, saved = stretches[len(parts) :], 0
            waves = heard(source, left[-1, 1] + 1, entry.sound_tracks) if len(left) else ()
            for (start, end), wave in zip(left, _cut(waves, left), strict=True):
                usual = _usual_language(parts) if parts else None
                whisper = load_whisper(model, device, budget.gpu_slot)
                pause()
                # Its many small steps slow badly when its threads must share cores.
                language, cues = whisper.words(wave, usual, max(1, budget.threads // 2))
                cues = [
                    Cue(start + cue.start_seconds, min(start + cue.end_seconds, end), cue.text)
                    for cue in cues
                ]
                parts.append(Subtitles(language, "", cues))
                if len(parts) > 1.02 * saved:  # ever more rarely, so that writing stays linear
                    source.check_unchanged(stamp)
                    write_subtitles(entry, unfinished, parts)
                    saved = len(parts)
                beat(len(parts) / len(stretches))
            source.check_unchanged(stamp)
            write_subtitles(entry, track, parts)
            entry.track_path(unfinished).unlink(missing_ok=True)
    return joined(parts)


def joined(parts: list[Subtitles]) -> Subtitles:
    """The store keeps each stretch apart, with the language that was heard in it."""
    language = language_code(_usual_language(parts)) if parts else "und"
    return Subtitles(language, "", [cue for part in parts for cue in part.cues])


def stretches_of(phrases: Ranges) -> Ranges:
    """Each fits Whisper's window, and ends at the longest pause in the second half of it."""
    pieces = np.array(
        [
            piece
            for start, end in phrases
            for edges in [np.linspace(start, end, int((end - start) // _LONGEST_SECONDS) + 2)]
            for piece in pairwise(edges)
        ]
    ).reshape(-1, 2)
    pauses = np.append(pieces[1:, 0] - pieces[:-1, 1], np.inf)
    stretches, first = [], 0
    while first < len(pieces):
        start = pieces[first, 0]
        reach = max(int(pieces[:, 1].searchsorted(start + _LONGEST_SECONDS, "right")), first + 1)
        is_late = pieces[first:reach, 1] > start + _LONGEST_SECONDS / 2
        own = pauses[first:reach]
        last = first + int(
            np.where(own >= _SILENCE_SECONDS, np.inf, own + _SILENCE_SECONDS * is_late).argmax()
        )
        before, after = (min(pauses[index] / 2, _MARGIN_SECONDS) for index in (first - 1, last))
        stretches.append((max(start - before, 0), pieces[last, 1] + after))
        first = last + 1
    return np.array(stretches).reshape(-1, 2)


def _usual_language(parts: list[Subtitles]) -> str:
    counts = Counter[str]()
    for part in parts:
        counts[part.language] += len(part.cues)
    return counts.most_common(1)[0][0]


def _cut(waves: Iterable[Wave], stretches: Ranges) -> Iterator[Wave]:
    """The sound of each stretch. No more than one is held."""
    blocks, held, held_from = iter(waves), np.zeros(0, np.float32), 0
    for first, end in np.rint(stretches * HEARING_RATE).astype(int):
        while held_from + len(held) < end and (block := next(blocks, None)) is not None:
            passed = min(max(first - held_from, 0), len(held))
            held, held_from = np.concatenate([held[passed:], block]), held_from + passed
        yield np.nan_to_num(held[first - held_from : end - held_from])
