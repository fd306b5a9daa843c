"""Small data sets in the field's layout, in which the first feature gives the ratings away."""

import h5py
import numpy as np

from vidsum_core.datasets.values import DatasetVideo

SAMPLES, STEP = 40, 15
FRAMES = SAMPLES * STEP
SHOTS = np.array([[first, first + 29] for first in range(0, FRAMES, 30)])


def field_video(seed, width=8):
    random = np.random.default_rng(seed)
    worth = np.repeat(random.random(len(SHOTS)), 2)
    features = random.normal(0, 0.1, (SAMPLES, width)) + np.eye(width)[1] * 3
    features[:, 0] = 3 * worth
    ratings = np.rint(1 + 4 * np.clip(worth + random.normal(0, 0.05, (3, SAMPLES)), 0, 1))
    return {
        "features": features.astype("f4"),
        "picks": np.arange(0, FRAMES, STEP),
        "n_frames": FRAMES,
        "gtscore": (ratings.mean(axis=0) - 1) / 4,
        "change_points": SHOTS,
        "user_scores": np.repeat(ratings, STEP, axis=1),
        "user_summary": np.repeat(ratings >= 4, STEP, axis=1).astype("f4"),
    }


def write_groups(path, groups):
    with h5py.File(path, "w") as file:
        for key, fields in groups.items():
            if not isinstance(fields, dict):
                file[key] = fields
                continue
            for name, value in fields.items():
                if value is not None:
                    file[f"{key}/{name}"] = value
    return path


def field_file(path, count=10, first_seed=0, **changes):
    return write_groups(
        path, {f"video_{index + 1}": field_video(first_seed + index) | changes for index in range(count)}
    )


def rated_video(ratings, shots, summaries=None):
    """A video with one sample a frame."""
    ratings = np.array(ratings, "f4")
    return DatasetVideo(
        key="video_1",
        name="made",
        frame_count=ratings.shape[1],
        frame_rate=1,
        picks=np.arange(ratings.shape[1]),
        shots=np.array(shots),
        ratings=ratings,
        summaries=None if summaries is None else np.array(summaries, bool),
    )
