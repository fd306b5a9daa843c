"""Subtitles and transcripts in the store: JSON, as an array of bytes."""

import json
from dataclasses import astuple

import numpy as np

from vidsum_core.media.subtitles import Cue, Subtitles
from vidsum_core.store.store import Entry
from vidsum_core.store.tracks import Track


def read_subtitles(entry: Entry, track: Track) -> list[Subtitles] | None:
    if (stored := entry.read(track)) is None:
        return None
    return [
        Subtitles(language, title, [Cue(*cue) for cue in cues])
        for language, title, cues in json.loads(stored.tobytes())
    ]


def write_subtitles(entry: Entry, track: Track, subtitles: list[Subtitles]) -> None:
    entry.write(track, np.frombuffer(json.dumps([astuple(each) for each in subtitles]).encode(), np.uint8))
