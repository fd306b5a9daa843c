"""How much a moment shows or says a subject. Both measures are absolute, so they compare between videos."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from vidsum_core.analysis.image_text import ImageTextModel
from vidsum_core.analysis.precision import Vectors
from vidsum_core.analysis.terms import telling_terms, terms_of
from vidsum_core.analysis.views import Views
from vidsum_core.analysis.words import Words
from vidsum_core.base.ranges import NO_RANGES, Ranges, lengths, merged
from vidsum_core.store.features import Floats

# A picture that matches less does not show the subject. `python -m benchmarks.search` counts both kinds of error.
LEAST_LOGIT = -5.5
LEAST_SHARE = 0.6  # of a subject's telling terms, in one sentence: so two of two, or two of three
_NEAR_SECONDS = 15.0  # a speaker names a subject once, and then says "it"
_AROUND = 0.7  # the most that a sentence gets without naming the subject


def subject_vector(model: ImageTextModel, text: str) -> Vectors:
    """The words alone rank pictures best. As a caption, they tell better whether the subject is there at all."""
    return (model.text_vector(text.strip()) + model.text_vector(f"this is a photo of {text.strip()}.")) / 2


def shown_score(logits: Floats) -> Floats:
    """From 0 to 1, and a half where a picture only just shows the subject."""
    return np.asarray(0.5 + 0.5 * np.tanh((logits - LEAST_LOGIT) / 16))


@dataclass(frozen=True)
class Subject:
    logits: Floats | None  # of each view. None if no view shows it
    said: Floats  # of each sentence, from 0 to 1
    found: Ranges

    @classmethod
    def of(cls, text: str, model: ImageTextModel, views: Views, words: Words) -> Self:
        logits = model.logits(np.einsum("ij,j->i", views["vector"], subject_vector(model, text)))
        shown = np.column_stack([views["start_seconds"], views["end_seconds"]])[logits >= LEAST_LOGIT]
        said = said_of(text, words)
        named = words.sentence_seconds[said > _AROUND] if len(words) else NO_RANGES
        return cls(logits if len(shown) else None, said, merged(np.concatenate([shown, named])))

    @property
    def seconds(self) -> float:
        return round(float(lengths(self.found).sum()), 3)


def said_of(text: str, words: Words) -> Floats:
    """Most for a sentence that names the subject, and less for those near it, or with its rarer terms."""
    split = telling_terms if telling_terms(text) else terms_of
    wanted, terms = set(split(text)), [set(split(words.text(own))) for own in words.sentences]
    shares = np.array([len(own & wanted) / max(len(wanted), 1) for own in terms])
    if not (is_named := shares >= LEAST_SHARE).any():
        return np.zeros(len(terms))
    counts = Counter(term for own in terms for term in own)
    beside = Counter(term for own, named in zip(terms, is_named, strict=True) if named for term in own)
    related = np.array([sum(beside[term] / counts[term] for term in own) for own in terms])
    middles = words.sentence_seconds.mean(axis=1)
    named = np.concatenate([[-np.inf], middles[is_named], [np.inf]])
    after = named.searchsorted(middles)
    near = np.exp(-np.minimum(named[after] - middles, middles - named[after - 1]) / _NEAR_SECONDS)
    around = (
        _AROUND * (1 - (1 - 0.7 * near) * np.exp(-related - 2 * shares)) * [len(own) > 1 for own in terms]
    )
    return np.asarray(np.where(is_named, _AROUND + (1 - _AROUND) * shares, around))
