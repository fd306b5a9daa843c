"""Whether a challenger has earned the champion's place."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from vidsum_core.base.text import counted
from vidsum_core.datasets.values import DatasetVideo, identity_in
from vidsum_core.evaluation.intervals import Interval, paired_bootstrap
from vidsum_core.evaluation.metrics import video_tau
from vidsum_core.scoring.choice import Scorer


@dataclass(frozen=True)
class Contender:
    label: str
    scorer: Scorer
    trained_on: Collection[str] = ()  # as in a model's card


@dataclass(frozen=True)
class Verdict:
    promote: bool
    reason: str
    gains: Mapping[str, Interval]  # in tau, over each rival

    def __str__(self) -> str:
        return f"{'promoted' if self.promote else 'not promoted'}: {self.reason}"


def judge_challenger(
    challenger: Contender, rivals: Sequence[Contender], held_out: Sequence[DatasetVideo], least_videos: int
) -> Verdict:
    """It must beat every rival: the whole 95% interval of the paired gain in tau lies above zero."""
    videos = [video for video in held_out if video.is_labelled]
    if not videos:
        return Verdict(False, f"no held-out video has labels, and {least_videos} are needed as evidence", {})
    own = _taus(challenger, videos)
    gains = {rival.label: paired_bootstrap(own, _taus(rival, videos)) for rival in rivals}
    findings = [_finding(label, gain, least_videos) for label, gain in gains.items()]
    return Verdict(all(won for won, _ in findings), "; ".join(text for _, text in findings), gains)


def _taus(contender: Contender, videos: Sequence[DatasetVideo]) -> list[tuple[str, float]]:
    """On the videos that the contender was not trained on."""
    seen = set(map(identity_in, contender.trained_on))
    unseen = [video for video in videos if video.identity not in seen]
    return [
        (video.identity, video_tau(video, contender.scorer.score(video.example().features)))
        for video in unseen
    ]


def _finding(rival: str, gain: Interval, least_videos: int) -> tuple[bool, str]:
    videos = counted(gain.video_count, "held-out video")
    if gain.video_count < least_videos:
        return False, f"only {videos} can compare it with {rival}, and {least_videos} are needed"
    figures = f"tau {gain.mean:+z.3f}, 95% interval {gain.low:+z.3f} to {gain.high:+z.3f}"
    return gain.low > 0, f"{gain.relation} {rival} on {videos} ({figures})"
