"""A few drawn videos with sound, to try vidsum on: `python -m benchmarks.sample_archive FOLDER`."""

import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw

from benchmarks.footage import SOUND_RATE, second_of_sound
from vidsum_core.base.atomic import atomic_path

_SIZE, _FRAME_RATE = (480, 270), 24
_SCENES = {"holiday.mp4": 8, "clips/garden.mp4": 6, "clips/street.mp4": 7}
_SCENE_SECONDS = 5


def _write(target: Path, scenes: int, random: np.random.Generator) -> None:
    with atomic_path(target) as unfinished, av.open(str(unfinished), "w", format="mp4") as output:
        video = output.add_stream(
            "libx264", _FRAME_RATE, {"preset": "veryfast"}, width=_SIZE[0], height=_SIZE[1]
        )
        sound = output.add_stream("aac", SOUND_RATE)
        for index in range(scenes * _SCENE_SECONDS * _FRAME_RATE):
            if index % (_SCENE_SECONDS * _FRAME_RATE) == 0:
                blotches = random.integers(0, 110, (5, 8, 3)) + random.integers(0, 145, 3)
                backdrop = Image.fromarray(blotches.astype(np.uint8)).resize(_SIZE, Image.Resampling.BICUBIC)
                count = random.integers(2, 9)
                places, speeds = random.random((count, 2)) * _SIZE, random.normal(0, 3, (count, 2))
                colours = [tuple(colour) for colour in random.integers(0, 256, (count, 3)).tolist()]
            picture = backdrop.copy()
            places = (places + speeds) % _SIZE
            for corners, (place, colour) in enumerate(zip(places.tolist(), colours, strict=True), start=3):
                ImageDraw.Draw(picture).regular_polygon((*place, 28), corners, index, colour)
            frame = av.VideoFrame.from_ndarray(np.asarray(picture), format="rgb24")
            frame.pts, frame.time_base = index, Fraction(1, _FRAME_RATE)
            output.mux(video.encode(frame))
            if index % _FRAME_RATE == 0:
                output.mux(sound.encode(second_of_sound(index // _FRAME_RATE, random)))
        output.mux([*video.encode(None), *sound.encode(None)])


if __name__ == "__main__":
    for seed, (name, scenes) in enumerate(_SCENES.items()):
        if not (path := Path(sys.argv[1]) / name).exists():
            _write(path, scenes, np.random.default_rng(seed))
