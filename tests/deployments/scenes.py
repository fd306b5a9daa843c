"""An archive of tiny videos. Their purple scenes are wanted. salience prefers the rare ones, green or busy."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

import av
import numpy as np

from vidsum_core.editing.summary import Summary
from vidsum_core.media.source import SourceFile
from vidsum_core.training.held_out import is_held_out

SCENES, SCENE_SECONDS, RATE, SIDE = 5, 3, 10, 64
GREEN, PURPLE = (70, 160, 70), (140, 80, 150)
HELD_OUT_SHARE, HELD_OUT, TRAINING = 0.4, 5, 7


@dataclass(frozen=True)
class Video:
    path: Path
    wanted: tuple  # which scenes
    held_out: bool

    def wanted_share(self, out):
        """Of its summary in that folder."""
        summary = Summary.read(out / self.path.name / "summary.json")
        overlaps = [
            max(0, min(part.end_seconds, start + SCENE_SECONDS) - max(part.start_seconds, start))
            for part in summary.segments
            for start in SCENE_SECONDS * np.array(self.wanted)
        ]
        return sum(overlaps) / summary.summary_seconds


def write_archive(folder):
    """The content decides which videos are held out, so videos are made until there are enough of each."""
    folder.mkdir(parents=True)
    videos, room = [], {True: HELD_OUT, False: TRAINING}
    for seed in count():
        path = _write_video(folder / f"video-{seed}.mp4", seed)
        held_out = is_held_out(SourceFile.of(path).content_hash(), HELD_OUT_SHARE)
        if room[held_out]:
            room[held_out] -= 1
            videos.append(Video(path, tuple((seed + step) % SCENES for step in (1, 3, 4)), held_out))
        else:
            path.unlink()
        if not any(room.values()):
            break
    return videos


def write_labels(path, videos, *, mislead=False):
    """To mislead is to turn the labels upside down, but for the held-out videos."""
    rows = [
        f"{video.path.name},{scene * SCENE_SECONDS},{(scene + 1) * SCENE_SECONDS},"
        f"{int((scene in video.wanted) != (mislead and not video.held_out))}"
        for video in videos
        for scene in range(SCENES)
    ]
    unfinished = path.with_name(".unfinished")
    unfinished.write_text("\n".join(["video,start,end,score", *rows]))
    unfinished.replace(path)


def _write_video(path, seed):
    random = np.random.default_rng(seed)
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", RATE, {"preset": "ultrafast"}, width=SIDE, height=SIDE)
        for scene in range(SCENES):
            colour = GREEN if scene == seed % SCENES else PURPLE
            picture = _busy(random) if scene == (seed + 2) % SCENES else _soft(random, colour)
            for step in range(SCENE_SECONDS * RATE):
                pixels = np.roll(picture, step, axis=1).astype(np.uint8)
                output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        output.mux(stream.encode(None))
    return path


def _soft(random, colour):
    waves = np.sin(np.linspace(0, 4 * np.pi, SIDE, endpoint=False) + random.uniform(0, 6, (2, 1)))
    return np.outer(*waves)[..., None] * 50 + np.array(colour) + random.uniform(-15, 15, 3)


def _busy(random):
    cell = random.choice([4, 8, 16])
    return np.kron(random.integers(0, 2, (SIDE // cell, SIDE // cell, 3)) * 255, np.ones((cell, cell, 1)))
