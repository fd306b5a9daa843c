"""Talks with a planted subject, asides and filler, and their subtitles."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.support.scenes import SOUND_RATE, room, spoken, write_scene

SUBJECT = [
    "Today we study how a volcano erupts, and why its lava flows.",
    "Under the volcano, hot magma gathers in a deep chamber.",
    "Gas in the magma raises the pressure in the chamber.",
    "When the pressure is too high, the volcano erupts.",
    "Thick lava traps the gas, so the eruption is violent.",
    "Thin lava flows quietly down the sides of the volcano.",
]
ASIDES = [
    "The library closes early on Friday evening.",
    "My brother baked a chocolate cake for the birthday party.",
    "The cake had cherries and cream on top.",
    "Somebody left a green umbrella by the door.",
]
FILLER = [
    "Okay, so, well, you know what I mean.",
    "Can everybody at the back hear the microphone?",
    "Right, let me see, where was I?",
    "Can everybody at the back hear the microphone now?",
]


@dataclass(frozen=True)
class Talk:
    path: Path
    sentences: list[tuple[float, float, str]]

    def start_of(self, words):
        return next(start for start, _, text in self.sentences if words in text)

    def chosen(self, summary):
        """The sentences that the summary holds. It fails if one is cut."""
        shares = [
            (
                sum(max(0, min(end, p.end_seconds) - max(start, p.start_seconds)) for p in summary.segments)
                / (end - start),
                text,
            )
            for start, end, text in self.sentences
        ]
        assert [text for share, text in shares if 0.02 < share < 0.98] == []
        return [text for share, text in shares if share > 0.5]


def write_talk(path, seed=0, has_sound=True, gaps_seconds=(0.45, 0.9)):
    random = np.random.default_rng(seed)
    others = list(random.permutation([*ASIDES[::3], *FILLER * 2]))
    texts = [*others[:3], *SUBJECT[:3], *others[3:6], *ASIDES[1:3], *others[6:8], *SUBJECT[3:], *others[8:]]
    pieces, sentences = [np.zeros(SOUND_RATE // 2)], []
    for text in map(str, texts):
        samples = spoken(text, "en-us", 150)
        samples = samples[slice(*np.flatnonzero(np.abs(samples) > 0.01)[[0, -1]])]
        start = sum(map(len, pieces)) / SOUND_RATE
        sentences.append((start, start + len(samples) / SOUND_RATE, text))
        pieces += [
            0.08 * samples / samples.std(),
            np.zeros(round(random.uniform(*gaps_seconds) * SOUND_RATE)),
        ]
    sound = np.concatenate(pieces)
    write_scene(path, lambda _: room(seed), len(sound) / SOUND_RATE, sound if has_sound else None)
    return Talk(path, sentences)


def srt(cues, late_seconds=0.0):
    def stamp(seconds):
        minutes, milliseconds = divmod(round(1000 * (seconds + late_seconds)), 60_000)
        return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02},{milliseconds % 1000:03}"

    return "".join(
        f"{number}\n{stamp(start)} --> {stamp(end)}\n{text}\n\n"
        for number, (start, end, text) in enumerate(cues, 1)
    )
