"""What a data set holds, in words."""

import numpy as np

from vidsum_core.base.text import clock
from vidsum_core.datasets.values import Dataset


def describe(dataset: Dataset) -> dict[str, str]:
    videos = dataset.videos
    labelled = [video for video in videos if video.is_labelled]
    facts = {"videos": f"{len(videos)}, lasting {clock(sum(video.duration_seconds for video in videos))}"}
    facts["labelled"] = "none"
    if labelled:
        targets = np.concatenate([[], *(video.targets for video in labelled if video.targets is not None)])
        facts["labelled"] = f"{len(labelled)}, on {1 - np.isnan(targets).mean():.0%} of their samples"
        counts = [1 if video.annotations is None else len(video.annotations) for video in labelled]
        number = f"{min(counts)} to {max(counts)}" if min(counts) < max(counts) else f"{counts[0]}"
        rated = any(video.ratings is not None for video in labelled)
        facts["annotators"] = f"{number} a video, with {'ratings' if rated else 'summaries'}"
    facts["shots"] = f"{sum(len(video.shots) for video in videos if video.shots is not None) or 'none'}"
    width = next((video.features.directions.shape[1] for video in videos if video.features is not None), 0)
    facts["features"] = f"{dataset.space}, {width} wide" if width else "none"
    if dataset.viewer:
        facts["image-text"] = dataset.viewer.name
    facts["fingerprint"] = dataset.fingerprint
    return facts
