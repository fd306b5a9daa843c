"""The videos that no model trains on. Their content decides, so the answer holds from training to training."""

from collections.abc import Sequence

import xxhash

from vidsum_core.datasets.folds import Fold, fold_for
from vidsum_core.datasets.values import DatasetVideo


def is_held_out(identity: str, share: float) -> bool:
    """A larger share holds out every video that a smaller one does."""
    return _lot(identity) < share


def held_out_fold(videos: Sequence[DatasetVideo], share: float, *, supervised: bool, least: int = 0) -> Fold:
    """Unlabelled videos are held out too, since they may be labelled later.

    If chance holds out fewer than `least` labelled videos, the next in line join them, up to the share.
    If that would leave nothing to learn from, nothing is held out.
    """
    lots = sorted({_lot(video.identity) for video in videos if video.is_labelled})
    if wanted := min(least, int(share * len(lots))):
        share = max(share, lots[wanted])
    usable = [video for video in videos if video.is_labelled or not supervised] or videos
    if all(is_held_out(video.identity, share) for video in usable):
        share = 0
    held = [video for video in videos if is_held_out(video.identity, share)]
    rest = sorted(set(videos) - set(held), key=lambda video: (video.identity, video.name, video.key))
    return fold_for(held, rest) if supervised else Fold(tuple(rest), (), tuple(held))


def _lot(identity: str) -> float:
    return xxhash.xxh3_64_intdigest(f"held out {identity}".encode()) / 2**64
