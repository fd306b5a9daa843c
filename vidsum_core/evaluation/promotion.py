"""Whether a challenger has earned the champion's place. No video judges a model that trained on it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.progress import Progress, unseen
from vidsum_core.base.text import counted
from vidsum_core.datasets.folds import disjoint_folds
from vidsum_core.datasets.values import DatasetVideo, identity_in
from vidsum_core.evaluation.cross_validation import cross_validate
from vidsum_core.evaluation.intervals import Interval, paired_bootstrap
from vidsum_core.evaluation.judging import Prediction, predictions
from vidsum_core.evaluation.metrics import video_tau
from vidsum_core.models.example import labels_key
from vidsum_core.models.saved import TrainedModel
from vidsum_core.training.options import TrainingOptions

_FEWEST_FOR_A_WARNING = 3  # of two videos, both go against an equal model one time in four


@dataclass(frozen=True)
class Verdict:
    promote: bool
    reason: str
    gains: Mapping[str, Interval]  # in tau, over each rival

    def __str__(self) -> str:
        return f"{'promoted' if self.promote else 'not promoted'}: {self.reason}"


def fair_predictions(
    model: TrainedModel,
    videos: Sequence[DatasetVideo],
    folds: int,
    device: str = "cpu",
    progress: Progress = unseen,
) -> list[Prediction]:
    """The model scores the labelled videos that it has not seen, and stand-ins score the others.

    A stand-in is the same training without one fold. So there are none once any of the model's videos
    is gone or has other labels, and none for a paper's recipe, which takes hours.
    """
    card = model.card
    identities = set(map(identity_in, card.trained_on))
    seen = [video for video in videos if video.identity in identities]
    predicted = list(
        predictions(model, [v for v in videos if v.is_labelled and v.identity not in identities])
    )
    is_repeatable = card.labels_key == labels_key(video.example() for video in seen)
    count = min(folds, len({video.identity for video in seen if video.is_labelled}))
    if is_repeatable and card.options and card.recipe == "default" and count > 1:
        options = TrainingOptions.checked(**card.options, device=device)
        seen.sort(key=lambda video: video.identity)
        with suppress(VidsumError):  # without one fold, the labels may be all alike
            predicted += list(cross_validate(disjoint_folds(seen, count), options, progress))
    return predicted


def judge_challenger(
    challenger: Sequence[Prediction], rivals: Mapping[str, Sequence[Prediction]], least_videos: int
) -> Verdict:
    """It must beat every rival: the whole 95% interval of the paired gain in tau lies above zero."""
    if not challenger:
        return Verdict(False, f"no held-out video has labels, and {least_videos} are needed as evidence", {})
    own = _taus(challenger)
    gains = {label: paired_bootstrap(own, _taus(predicted)) for label, predicted in rivals.items()}
    won = all(gain.video_count >= least_videos and gain.low > 0 for gain in gains.values())
    return Verdict(
        won, "; ".join(_finding(label, gain, least_videos) for label, gain in gains.items()), gains
    )


def relation_in(reason: str, rival: str) -> str | None:
    """What a recorded verdict says of the model against this rival, such as "worse than"."""
    found = re.search(rf"(better than|worse than|not told apart from) {re.escape(rival)} on ", reason)
    return found[1] if found else None


def _taus(predicted: Sequence[Prediction]) -> list[tuple[str, float]]:
    return [(video.identity, video_tau(video, scores)) for video, _, scores in predicted]


def _finding(rival: str, gain: Interval, least_videos: int) -> str:
    videos = counted(gain.video_count, "video")
    if gain.video_count < _FEWEST_FOR_A_WARNING:
        return f"only {videos} can compare it with {rival}, and {least_videos} are needed"
    figures = f"tau {gain.mean:+z.3f}, 95% interval {gain.low:+z.3f} to {gain.high:+z.3f}"
    too_few = f", but {least_videos} videos are needed" * (gain.video_count < least_videos)
    return f"{gain.relation} {rival} on {videos} ({figures}){too_few}"
