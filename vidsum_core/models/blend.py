"""How a model of a default recipe builds on the untrained scores, which are its prior."""

from pydantic import BaseModel

from vidsum_core.models.salience import Salience, smoothed
from vidsum_core.models.viewed import Prompted, stretched
from vidsum_core.store.features import Features, Floats, standardised


class Blend(BaseModel, frozen=True):
    """score = prior_weight prior + smooth(learned), in deviations of the labels."""

    prior_weight: float
    smoothing_seconds: float
    # A network's output has no scale of its own, so it is given this deviation within each video.
    departure: float | None = None

    def scores(self, prior: Floats, learned: Floats, features: Features) -> Floats:
        durations = features.durations_seconds()
        if self.smoothing_seconds:
            learned = smoothed(learned, features.times_seconds, durations, self.smoothing_seconds)
        if self.departure is not None:
            learned = self.departure * standardised(learned, 1e-5, durations)
        return self.prior_weight * prior + learned


def prior_of(features: Features, reads_views: bool) -> Floats:
    """`salience`, or `siglip` for a model of the image-text track, standardised within the video."""
    scores = (Prompted() if reads_views else Salience()).score(features)
    return standardised(stretched(scores), 0.01, features.durations_seconds())
