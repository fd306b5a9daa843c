"""Videos made of drawn pictures and synthesized sound, whose events and sentences are known."""

import io
import shutil
import subprocess
import wave
from fractions import Fraction
from functools import cache

import av
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy.signal import resample_poly

SIZE, RATE, SOUND_RATE = (320, 180), 10, 16_000
OPENINGS = ["In the morning, ", "After a long winter, ", "", "As far as anyone knows, ", "", "Sadly, "]
SUBJECTS = ["the old harbour", "a small group of farmers", "this heavy pendulum", "every river in the north"]
DEEDS = ["can never come back", "was measured again, and found to be wrong", "needs more water than it did"]
ENDINGS = [".", " before the year is over.", ", which nobody had expected.", " because of the weather."]


def write_scene(path, picture_at, seconds, sound=None, crf=26, rate=RATE):
    """`picture_at(seconds)` gives RGB levels. `sound` is one channel."""
    with av.open(str(path), "w") as output:
        video = output.add_stream("libx264", rate, {"preset": "ultrafast", "crf": str(crf), "g": "50"})
        (video.width, video.height), video.thread_count = SIZE, 1
        track = None if sound is None else output.add_stream("aac", SOUND_RATE, layout="mono")
        for index in range(round(seconds * rate)):
            frame = av.VideoFrame.from_ndarray(np.clip(picture_at(index / rate), 0, 255).astype(np.uint8))
            frame.pts, frame.time_base = index, Fraction(1, rate)
            output.mux(video.encode(frame.reformat(format="yuv420p", threads=1)))
        output.mux(video.encode(None))
        if track:
            frame = av.AudioFrame.from_ndarray(np.clip(sound, -1, 1).astype(np.float32)[None], "fltp", "mono")
            frame.sample_rate, frame.pts = SOUND_RATE, 0
            output.mux([*track.encode(frame), *track.encode(None)])
    return path


@cache
def room(seed):
    """Blotches for the walls, and boxes for the furniture."""
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.integers(90, 200, (4, 6, 3), np.uint8)).resize(
        SIZE, Image.Resampling.BICUBIC
    )
    for _ in range(12):
        corner = random.random(2) * SIZE
        box = [*corner, *(corner + random.uniform(10, 70, 2))]
        ImageDraw.Draw(image).rectangle(box, tuple(random.integers(90, 230, 3).tolist()))
    return np.asarray(image, np.float32)


def written(background, text, place, size, ink):
    image = Image.fromarray(np.clip(background, 0, 255).astype(np.uint8))
    ImageDraw.Draw(image).text(place, text, ink, ImageFont.load_default(size))
    return np.asarray(image, np.float32)


def camera(seed, events=(), noise=4, dusk=0.0, clock=None, width=0.04):
    """A fixed view that something crosses in each (start, end). The light falls by `dusk` in a minute."""
    grain = np.random.default_rng(seed).normal(0, noise, (SIZE[1] + 64, SIZE[0] + 64, 1)).astype(np.float32)

    def picture_at(seconds):
        picture, random = room(seed).copy(), np.random.default_rng([seed, round(seconds * 100)])
        for number, (start, end) in enumerate(events):
            if start <= seconds < end:
                wide = round(width * SIZE[0])
                left, top = (
                    int((seconds - start) / (end - start) * (SIZE[0] - wide)),
                    40 + 37 * (seed + number) % 110,
                )
                picture[top : top + wide * 2 // 3, left : left + wide] = 40
        down, right = random.integers(64, size=2)
        picture = picture * (1 - dusk * seconds / 60) + grain[down : down + SIZE[1], right : right + SIZE[0]]
        now = 86_400 - 17 + int(seconds)  # midnight changes every digit at once
        text = f"2026-03-{9 + now // 86_400:02} {now // 3600 % 24:02}:{now // 60 % 60:02}:{now % 60:02}"
        return written(picture, text[:clock], (190, 6), 12, "white") if clock else picture

    return picture_at


def pan(seconds):
    """Never still, and with no cut."""
    return np.roll(room(0), round(seconds * 30), axis=1)


@cache
def slide(number, dark=False):
    text = "\n".join(f"Item {row} on slide {number} costs {number * row * 1371}" for row in range(1, 5))
    return written(
        np.full((*SIZE[::-1], 3), 20 if dark else 255), text, (25, 25), 14, "white" if dark else "black"
    )


def spoken(text, voice, words_a_minute):
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    words = ["espeak-ng", "--stdout", "-v", voice, "-s", str(words_a_minute), text]
    with wave.open(io.BytesIO(subprocess.run(words, capture_output=True, check=True).stdout)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), np.int16) / 32768
        return resample_poly(samples, SOUND_RATE, file.getframerate())


def talk(seed, seconds, say=spoken):
    """Its sound, and when each sentence starts and ends."""
    random = np.random.default_rng(seed)
    voice, pace = random.choice(["en-us", "en-gb", "en-us+f3"]), random.integers(140, 185)
    sound, sentences, start = np.zeros(seconds * SOUND_RATE), [], 0.6
    while True:
        samples = say(
            "".join(
                random.choice(each) + " " * (each is SUBJECTS)
                for each in (OPENINGS, SUBJECTS, DEEDS, ENDINGS)
            ),
            voice,
            pace,
        )
        samples = samples[slice(*np.flatnonzero(np.abs(samples) > 0.01)[[0, -1]])]
        if (end := start + len(samples) / SOUND_RATE) > seconds - 0.3:
            return sound, np.array(sentences)
        sound[round(start * SOUND_RATE) :][: len(samples)] = 0.08 * samples / samples.std()
        sentences.append((start, end))
        start = end + random.uniform(0.45, 1.0)


def music(seconds, seed=0):
    """Plucked chords and a beat, with a deviation of 1."""
    random, time = np.random.default_rng(seed), np.arange(SOUND_RATE // 2) / SOUND_RATE
    bars = []
    for _ in range(2 * seconds):
        pitches = 220 * 2 ** (random.choice([0, 2, 4, 7, 9, 12, 16], 3) / 12)
        notes = sum(
            np.sin(2 * np.pi * pitch * overtone * time) / overtone**2
            for pitch in pitches
            for overtone in (1, 2, 3)
        )
        bars.append(notes * np.exp(-3 * time) + random.normal(size=len(time)) * np.exp(-40 * time))
    return np.concatenate(bars) / np.concatenate(bars).std()


def hiss(seconds, seed=0):
    return np.random.default_rng(seed).normal(size=round(seconds * SOUND_RATE))


def shown_seconds(summary, start, end):
    return sum(
        max(0, min(end, part.end_seconds) - max(start, part.start_seconds)) for part in summary.segments
    )
