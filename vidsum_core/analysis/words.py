"""What is said, word by word, from the cues of subtitles or of a transcript."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from vidsum_core.analysis.terms import UNSPACED
from vidsum_core.base.ranges import NO_RANGES, Ranges, lengths, shared
from vidsum_core.media.subtitles import Cue, Subtitles

# Sounds in brackets, songs, tags that the decoder left, and the marks of a new speaker.
_NOT_SAID = re.compile(
    r"\[[^\]\n]*\]|^\W*\([^)\n]*\)|[♪♫].*|</?[a-z][^>\n]*>|>>|^\s*-\s|\b(?<![\w,] )[A-Z][A-Z ]+:\s", re.M
)
_WORD = re.compile(rf"\s*(?:[{UNSPACED}][^\w\s]*|[^\s{UNSPACED}]+)")
_STOP = re.compile(r"[.!?。！？؟।][\"'”’»)」]*$")  # noqa: RUF001
_NO_STOP = re.compile(
    r"\W*(mr|mrs|ms|dr|prof|st|vs|fig|approx|[^\W\d_i]|(\w\.)+\w)\.|.*\.\.\.", re.IGNORECASE
)
_SILENCE_SECONDS = 3.0  # ends a sentence, whatever the text says
_MOST_WORDS_A_STOP = 60  # a text with fewer stops has no punctuation, as automatic captions have none
_WORDS_A_LINE = 14  # such a text is parted into lines, for want of sentences
_HEARD_SHARE = 0.3  # of a cue: with less speech heard in it, its own times are taken on trust
_SLOWEST_SECONDS_A_LETTER = 0.25


@dataclass(frozen=True, eq=False)
class Words:
    texts: Sequence[str]  # each with the space before it, if it has one
    times_seconds: Ranges

    @classmethod
    def of_cues(cls, cues: Sequence[Cue], phrases: Ranges, duration_seconds: float) -> Self:
        """A cue's words share out the speech that is heard during it, by their lengths."""
        texts, times = [], [NO_RANGES]
        said = [cue for cue in _said(cues) if cue.start_seconds < duration_seconds and cue.end_seconds > 0]
        for cue, following in zip(said, [*(cue.start_seconds for cue in said[1:]), np.inf], strict=False):
            start = max(cue.start_seconds, 0)
            end = max(start, min(cue.end_seconds, following, duration_seconds))
            texts += (own := _WORD.findall(cue.text))
            times.append(_word_times(own, start, end, phrases))
        return cls(texts, np.concatenate(times))

    @classmethod
    def of_tracks(cls, tracks: Sequence[Subtitles], phrases: Ranges, duration_seconds: float) -> list[Self]:
        """Those that hold words, and not a camera's clock. The fullest English one is first, or the fullest."""
        found = [
            (track.language in ("eng", "und"), words)
            for track in tracks
            for words in [cls.of_cues(track.cues, phrases, duration_seconds)]
            if 2 * sum(any(map(str.isdigit, text)) for text in words.texts) < len(words)
        ]
        most = max((len(words) for _, words in found), default=0)
        found.sort(key=lambda each: (each[0] and 3 * len(each[1]) > most, len(each[1])), reverse=True)
        return [words for _, words in found]

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def _stops(self) -> list[int]:
        return [
            index + 1
            for index, text in enumerate(self.texts)
            if _STOP.search(text) and not _NO_STOP.fullmatch(text)
        ]

    @property
    def is_punctuated(self) -> bool:
        return len(self._stops) * _MOST_WORDS_A_STOP >= len(self) > 0

    @cached_property
    def sentences(self) -> list[slice]:
        pauses = self.times_seconds[1:, 0] - self.times_seconds[:-1, 1]
        firsts = sorted(
            {0, *self._stops, *(np.flatnonzero(pauses >= _SILENCE_SECONDS) + 1).tolist(), len(self)}
        )
        most = 2 * _MOST_WORDS_A_STOP if self.is_punctuated else _WORDS_A_LINE
        return [own for first, end in pairwise(firsts) for own in _pieces(first, end, most)]

    @cached_property
    def sentence_seconds(self) -> Ranges:
        times = self.times_seconds
        return np.array([(times[own.start, 0], times[own.stop - 1, 1]) for own in self.sentences]).reshape(
            -1, 2
        )

    def text(self, words: slice) -> str:
        return "".join(self.texts[words]).strip()

    def lines(self) -> list[Cue]:
        """As captions: a sentence at a time, and a long one in even pieces."""
        times = self.times_seconds
        return [
            Cue(times[own.start, 0], max(times[own.stop - 1, 1], times[own.start, 0]), self.text(own))
            for sentence in self.sentences
            for own in _pieces(sentence.start, sentence.stop, _WORDS_A_LINE)
        ]


NO_WORDS = Words((), NO_RANGES)


def _word_times(texts: list[str], start: float, end: float, phrases: Ranges) -> Ranges:
    letters, whole = np.cumsum([0, *map(len, texts)]), np.array([[start, end]])
    heard = shared(whole, phrases[phrases[:, 1].searchsorted(start) : phrases[:, 0].searchsorted(end)])
    if lengths(heard).sum() <= _HEARD_SHARE * min(end - start, _SLOWEST_SECONDS_A_LETTER * letters[-1]):
        heard = whole
    ends = np.cumsum(lengths(heard))
    spent = letters / letters[-1] * ends[-1]
    edges = np.column_stack([spent[:-1], spent[1:]])
    # At a pause, a word ends before it, and the next begins after it.
    rows = ends.searchsorted(edges + np.array([1e-6, -1e-6])).clip(0, len(ends) - 1)
    return np.asarray(heard[rows, 1] - ends[rows] + edges)


def _pieces(first: int, end: int, most: int) -> list[slice]:
    count = -((first - end) // most)
    return [slice(*edges) for edges in pairwise(first + (end - first) * n // count for n in range(count + 1))]


def _said(cues: Sequence[Cue]) -> Iterator[Cue]:
    """In order. Rolling captions show each line again in the next cue, and there it is left out."""
    shown: list[str] = []
    until = -np.inf
    for cue in sorted(cues, key=lambda cue: cue.start_seconds):
        text = _NOT_SAID.sub(" ", html.unescape(cue.text))
        lines = [" ".join(line.split()) for line in text.splitlines() if any(map(str.isalnum, line))]
        is_rolling = cue.start_seconds <= until + 0.05 and lines[:1] == shown[-1:]
        is_rolling &= len(lines) > 1 or cue.end_seconds - cue.start_seconds < 0.1
        if new := lines[1:] if is_rolling else lines:
            text = " ".join(new)
            yield Cue(
                cue.start_seconds, cue.end_seconds, text if re.match(f"[{UNSPACED}]", text) else f" {text}"
            )
        shown, until = lines, cue.end_seconds
