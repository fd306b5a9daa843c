"""All that is said in an archive, as a full-text index of SQLite's. It is only a copy, kept up to date by video."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from vidsum_core.analysis.terms import telling_terms, terms_of
from vidsum_core.analysis.words import Words
from vidsum_core.scoring.subject import LEAST_SHARE

_NAME = "speech-1.sqlite"  # with the format's version
_SCHEMA = """
CREATE TABLE IF NOT EXISTS videos (folder TEXT PRIMARY KEY, key TEXT, first INTEGER, last INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(terms, folder UNINDEXED, words UNINDEXED, tokenize=ascii);
"""
# A passage is a sentence and the start of the next, so that a phrase is found across a full stop.
_WORDS_AHEAD = 12
_MOST_TERMS = 64
_CANDIDATES_A_HIT = 20
_SCATTERED_SCORE = 0.85  # for all of them, where the phrase itself scores 1


@dataclass(frozen=True)
class Saying:
    folder: str
    start_seconds: float  # of the first word that matches
    end_seconds: float  # of its sentence
    score: float
    text: str


@dataclass(frozen=True)
class SpeechIndex:
    _database: sqlite3.Connection

    @classmethod
    @contextmanager
    def opened(cls, folder: Path) -> Iterator[Self]:
        """The caller holds a lock. A damaged index is deleted."""
        try:
            with closing(sqlite3.connect(folder / _NAME)) as database:
                database.executescript("PRAGMA synchronous = OFF;" + _SCHEMA)
                yield cls(database)
        except sqlite3.DatabaseError:
            (folder / _NAME).unlink(missing_ok=True)
            raise

    def keys(self) -> dict[str, str]:
        """By video: what its words were made from."""
        return dict(self._database.execute("SELECT folder, key FROM videos"))

    def put(self, folder: str, key: str | None, tracks: Sequence[Words] = ()) -> None:
        """Without a key, the video is dropped."""
        with self._database as database:
            for rows in database.execute(
                "DELETE FROM videos WHERE folder = ? RETURNING first, last", [folder]
            ).fetchall():
                database.execute("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", rows)
            if key is not None:
                newest = database.execute("SELECT rowid FROM passages ORDER BY rowid DESC LIMIT 1").fetchone()
                first = newest[0] + 1 if newest else 1
                passages = [(*each, folder) for words in tracks for each in _passages(words)]
                database.executemany(
                    "INSERT INTO passages (rowid, terms, words, folder) VALUES (?, ?, ?, ?)",
                    ((row, *each) for row, each in enumerate(passages, first)),
                )
                database.execute(
                    "INSERT INTO videos VALUES (?, ?, ?, ?)", (folder, key, first, first + len(passages) - 1)
                )

    def sayings(self, text: str, limit: int) -> list[Saying]:
        """Terms hold only letters and digits, so no query can use the index's own syntax."""
        if not (phrase := terms_of(text)[:_MOST_TERMS]):
            return []
        telling = sorted(set(telling_terms(text)[:_MOST_TERMS]))
        quoted = [f'"{term}"' for term in telling]
        queries = {'"{}"'.format(" ".join(phrase)), " AND ".join(quoted), " OR ".join(quoted)} - {""}
        passages = {
            passage: None
            for query in sorted(queries)
            for passage in self._database.execute(
                "SELECT folder, words FROM passages WHERE passages MATCH ? ORDER BY rank LIMIT ?",
                (query, _CANDIDATES_A_HIT * limit),
            )
        }
        found = (_saying(folder, words, phrase, telling) for folder, words in passages)
        return [saying for saying in found if saying]


def _passages(words: Words) -> Iterator[tuple[str, str]]:
    for sentence in words.sentences:
        own = slice(sentence.start, sentence.stop + _WORDS_AHEAD)
        fields = words.texts[own], words.times_seconds[own].round(2).tolist(), sentence.stop - sentence.start
        yield " ".join(terms_of(words.text(own))), json.dumps(fields, ensure_ascii=False)


def _saying(folder: str, passage: str, phrase: list[str], telling: list[str]) -> Saying | None:
    """A match must begin in the passage's sentence, and only a phrase may reach beyond it."""
    texts, times, count = json.loads(passage)  # the first `count` words are the sentence
    placed = [(term, index) for index, text in enumerate(texts) for term in terms_of(text)]
    terms = [term for term, _ in placed]

    def first_of(wanted: list[str]) -> tuple[int, int] | None:
        for place, (_, index) in enumerate(placed):
            if index < count and terms[place : place + len(wanted)] == wanted:
                return index, placed[place + len(wanted) - 1][1]
        return None

    matches, score = [match for match in [first_of(phrase)] if match], 1.0
    if not matches:
        matches = [match for term in telling if (match := first_of(term.split()))]
        if not matches or len(matches) < LEAST_SHARE * len(telling):
            return None
        score = _SCATTERED_SCORE * (len(matches) / len(telling)) ** 2
    first, last = min(matches)[0], max(count - 1, max(matches)[1])
    return Saying(folder, times[first][0], times[last][1], score, "".join(texts[: last + 1]).strip())
