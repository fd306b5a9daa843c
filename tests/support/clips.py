"""Clips that carry their frame number in the picture and their time in the pitch of the sound."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

import av
import numpy as np

ROWS, COLUMNS = 3, 6
LOW_HZ, HZ_A_SECOND = 400, 300
X264 = {"preset": "veryfast", "g": "30"}


@dataclass(frozen=True)
class Clip:
    suffix: str = "mp4"
    codec: str = "libx264"
    options: dict = field(default_factory=lambda: X264)
    pixel_format: str = "yuv420p"
    size: tuple = (192, 96)
    rate: Fraction = Fraction(25)
    seconds: float = 6
    times: tuple | None = None  # of each frame, for a variable rate
    start_seconds: float = 0
    first_number: int = 0
    sound: str | None = "aac"
    layout: str = "stereo"
    sound_span: tuple | None = None
    second_sound: bool = False
    sounding_track: int = 0
    cover: bool = False
    stills: bool = False  # a larger track of two pictures, as in a motion photo
    rotation: int = 0  # counterclockwise, as a player applies it
    mirrored: bool = False
    pixel_aspect: Fraction | None = None
    colours: dict = field(default_factory=dict)
    levels: tuple = (16, 235)
    container_options: dict = field(default_factory=dict)
    seed: int = 0

    @property
    def frame_seconds(self):
        if self.times:
            return np.array(self.times)
        return np.arange(round(self.seconds * self.rate)) / float(self.rate)

    def but(self, **changes):
        return replace(self, **changes)


def numbered(number, width, height, levels=(16, 235), seed=0):
    """Cells in reading order: one bright, the number's 16 bits, and one dark. So a wrong turn shows too."""
    bits = np.array([1, *(number >> bit & 1 for bit in range(16)), 0]).reshape(ROWS, COLUMNS)
    cells = bits[np.arange(height) * ROWS // height][:, np.arange(width) * COLUMNS // width]
    # Texture keeps the picture from passing for a title card.
    texture = np.add.outer(np.arange(height) // 3 * 5, np.arange(width) // 3 * 3 + seed) % 16
    return np.where(cells, levels[1] - texture, levels[0] + texture).astype(np.uint8)


def number_in(pixels):
    grey = pixels.mean(axis=2) if pixels.ndim == 3 else pixels
    rows = ((np.arange(ROWS) + 0.5) * grey.shape[0] / ROWS).astype(int)
    columns = ((np.arange(COLUMNS) + 0.5) * grey.shape[1] / COLUMNS).astype(int)
    bits = (grey[np.ix_(rows, columns)] > 100).ravel()
    assert bits[0] and not bits[-1], "the picture is not upright"
    return sum(int(bit) << index for index, bit in enumerate(bits[1:-1]))


def time_in(samples, rate):
    """The source time at the middle of these samples, or None for silence."""
    if np.abs(samples).max() < 0.01:
        return None
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), rate))
    return (spectrum.argmax() - LOW_HZ) / HZ_A_SECOND


def write_clip(path, clip=None):
    clip = clip or Clip()
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", container_options=clip.container_options) as output:
        cover = (
            output.add_stream("mjpeg", 1, width=320, height=320, pix_fmt="yuvj420p") if clip.cover else None
        )
        video = _video_stream(output, clip)
        sounds = [
            output.add_stream(
                clip.sound, 44100 if clip.suffix in ("wmv", "flv") else 48000, layout=clip.layout
            )
            for _ in range(bool(clip.sound) + clip.second_sound)
        ]
        packets = _picture_packets(video, clip)
        for index, sound in enumerate(sounds):
            packets += _sound_packets(sound, clip, loudness=0.5 * (index == clip.sounding_track))
        if clip.stills:
            stills = output.add_stream("libx264", Fraction(1, 3), width=320, height=192)
            for _ in range(2):
                packets += stills.encode(av.VideoFrame.from_ndarray(np.zeros((192, 320, 3), np.uint8)))
            packets += stills.encode(None)
            stills.disposition = video.disposition = av.stream.Disposition.default
        if cover:
            art = av.VideoFrame.from_ndarray(np.full((320, 320, 3), 200, np.uint8), format="rgb24")
            packets += cover.encode(art) + cover.encode(None)
        output.mux(sorted(packets, key=lambda packet: (packet.dts or 0) * packet.time_base))
    return path


def _video_stream(output, clip):
    video = output.add_stream(clip.codec, clip.rate, dict(clip.options))
    video.width, video.height = clip.size
    video.pix_fmt, video.thread_count = clip.pixel_format, 1
    if clip.codec not in ("libx264", "libx265", "libsvtav1"):
        video.bit_rate = 600_000
    if clip.times:
        video.codec_context.time_base = Fraction(1, 1000)
    if clip.pixel_aspect:
        video.codec_context.sample_aspect_ratio = clip.pixel_aspect
    if clip.rotation or clip.mirrored:
        video.set_display_rotation(clip.rotation, hflip=clip.mirrored)
    for name, value in clip.colours.items():
        setattr(video.codec_context, name, value)
    return video


def _picture_packets(video, clip):
    time_base = Fraction(1, 1000) if clip.times else 1 / Fraction(clip.rate)
    shown_size = clip.size[::-1] if clip.rotation % 180 else clip.size
    packets = []
    for index, seconds in enumerate(clip.frame_seconds):
        shown = numbered(clip.first_number + index, *shown_size, clip.levels, clip.seed)
        stored = np.rot90(shown[:, ::-1] if clip.mirrored else shown, -clip.rotation // 90)
        planes = np.stack([stored, *np.full((2, *stored.shape), 128, np.uint8)])
        frame = av.VideoFrame.from_ndarray(planes, format="yuv444p").reformat(
            format=clip.pixel_format, threads=1
        )
        frame.pts, frame.time_base = round((clip.start_seconds + seconds) / time_base), time_base
        packets += video.encode(frame)
    return packets + video.encode(None)


def _sound_packets(sound, clip, loudness):
    rate = sound.sample_rate
    if not clip.sound.startswith("pcm"):
        sound.bit_rate = 128_000 if clip.layout != "5.1" else 384_000
    first, last = clip.sound_span or (0, clip.frame_seconds[-1] + 1 / clip.rate)
    seconds = np.arange(round(first * rate), round(last * rate)) / rate + clip.first_number / float(clip.rate)
    wave = loudness * np.sin(2 * np.pi * (LOW_HZ * seconds + HZ_A_SECOND * seconds**2 / 2))
    channels = np.tile(wave.astype(np.float32), (len(av.AudioLayout(clip.layout).channels), 1))
    packets = []
    for start in range(0, len(wave), 1920):
        frame = av.AudioFrame.from_ndarray(channels[:, start : start + 1920].copy(), "fltp", clip.layout)
        frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
        frame.pts = round((clip.start_seconds + first) * rate) + start
        packets += sound.encode(frame)
    return packets + sound.encode(None)


def read_back(path, sound_track=0):
    """A video's frames with their times, and its sound as one channel with its rate and start."""
    with av.open(f"file:{path}") as container:
        frames = [
            (frame.time, frame.to_ndarray(format="rgb24", threads=1)) for frame in container.decode(video=0)
        ]
    with av.open(f"file:{path}") as container:
        if not container.streams.audio:
            return frames, None
        blocks = list(container.decode(audio=sound_track))
        planar = av.AudioResampler("fltp")
        samples = np.concatenate([out.to_ndarray()[0] for block in blocks for out in planar.resample(block)])
        return frames, (samples, blocks[0].sample_rate, blocks[0].time)
