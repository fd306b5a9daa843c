"""What is heard of a source: the sound tracks that play together, mixed. Analysis and the summary share it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import av
import numpy as np
from av.stream import Disposition
from numpy.typing import NDArray

from vidsum_core.base.errors import UnreadableVideoError
from vidsum_core.base.heartbeat import beat
from vidsum_core.media.container import OpenVideo, is_default, open_video
from vidsum_core.media.packets import Packets
from vidsum_core.media.sound import SoundReader
from vidsum_core.media.source import SourceFile

HEARING_RATE = 16_000
SILENCE = 0.001  # no sample above -60 dB
Wave = NDArray[np.float32]  # (count,), from -1 to 1

_ALTERNATIVE = (
    Disposition.dub
    | Disposition.comment
    | Disposition.karaoke
    | Disposition.hearing_impaired
    | Disposition.visual_impaired
    | Disposition.clean_effects
    | Disposition.descriptions
)
_ALTERNATIVE_TITLE = re.compile(r"commentary|audio descri|descriptive", re.IGNORECASE)
_NO_LANGUAGE = (None, "", "und", "zxx")
_COMPARED_SECONDS, _COMPARED_RATE = 20, 4_000
_MOST_DELAY_SECONDS = 0.1  # between two codings of one mix. AAC's start-up is at most 0.05 s.
_SAME_SOUND = 0.9  # a correlation


def heard(source: SourceFile, duration_seconds: float, choice: str = "auto") -> Iterator[Wave]:
    """One channel, in blocks that follow each other from time zero. None if the source has no sound."""
    with listening(source, choice, HEARING_RATE) as reader:
        for block in reader.mixed(0, round(duration_seconds * HEARING_RATE)) if reader else ():
            yield (block[0] + block[1]) / 2


@contextmanager
def listening(source: SourceFile, choice: str, rate: int) -> Iterator[SoundReader | None]:
    with open_video(source) as video:
        tracks = playing_tracks(source, video, choice)
        yield SoundReader(Packets(video), tracks, rate) if tracks else None


def playing_tracks(source: SourceFile, video: OpenVideo, choice: str) -> list[av.AudioStream]:
    if choice != "auto" or len(video.sounds) < 2:
        return named_tracks(video, choice)
    main = max(video.sounds, key=is_default)
    # A DVD's tracks are unlabelled languages, and a broadcast's may belong to other channels.
    if video.format == "mpeg" or (video.format == "mpegts" and len(video.container.streams.video) > 1):
        return [main]
    others = [track for track in video.sounds if track is not main and not _is_alternative(track, main)]
    return _without_repeats(source, [main, *others]) if others else [main]


def named_tracks(video: OpenVideo, choice: str) -> list[av.AudioStream]:
    """Those that `choice` numbers from 1, or else all."""
    tracks = video.container.streams.audio
    if choice in ("auto", "all") or not tracks:
        return list(video.sounds)
    readable = {str(number): track for number, track in enumerate(tracks, 1) if track in video.sounds}
    if missing := [number for number in choice.split(",") if number not in readable]:
        raise UnreadableVideoError(
            f"there is no sound track {missing[0]} that can be decoded: "
            f"give --sound-tracks {' or '.join([*readable, 'auto'])}"
        )
    return [readable[number] for number in choice.split(",")]


def is_audible(source: SourceFile) -> bool:
    """Some track is not silent, whatever its timestamps say, or cannot be decoded to tell."""
    with open_video(source) as video:
        if len(video.sounds) < len(video.container.streams.audio):
            return True
        decoders = {track.index: (track, av.AudioResampler("flt", threads=1)) for track in video.sounds}
        try:
            for packet in video.container.demux(*video.sounds) if video.sounds else ():
                beat()
                track, to_floats = decoders[packet.stream.index]
                frames = (floats for frame in track.decode(packet) for floats in to_floats.resample(frame))
                if any(np.abs(frame.to_ndarray()).max() > SILENCE for frame in frames):
                    return True
        except (av.FFmpegError, ValueError):
            return True
        return False


def _is_alternative(track: av.AudioStream, main: av.AudioStream) -> bool:
    languages = {track.language, main.language}.difference(_NO_LANGUAGE)
    title = " ".join(track.metadata.get(name, "") for name in ("title", "name", "handler_name"))
    return len(languages) > 1 or bool(track.disposition & _ALTERNATIVE or _ALTERNATIVE_TITLE.search(title))


def _without_repeats(source: SourceFile, tracks: list[av.AudioStream]) -> list[av.AudioStream]:
    """No label says that a track is another one in a second codec, or that the first is the mix of the rest."""
    with open_video(source) as video:
        packets, seconds = Packets(video), (video.container.duration or 0) / av.time_base
        own = [each for track in tracks for each in video.sounds if each.index == track.index]
        start_seconds = max(seconds / 2 - _COMPARED_SECONDS, 0) * packets.can_seek
        apart = SoundReader(packets, own, _COMPARED_RATE).apart(
            start_seconds, _COMPARED_SECONDS * _COMPARED_RATE
        )
    main, *others = (wave.mean(axis=0) for wave in apart)
    if len(others) > 1 and _is_same_sound(main, np.sum(others, axis=0)):
        return tracks[:1]
    kept = {tracks[0]: main}
    for track, wave in zip(tracks[1:], others, strict=True):
        if not any(_is_same_sound(earlier, wave) for earlier in kept.values()):
            kept[track] = wave
    return list(kept)


def _is_same_sound(one: Wave, other: Wave) -> bool:
    products = np.fft.irfft(np.fft.rfft(one) * np.fft.rfft(other).conj())
    most_delay = round(_MOST_DELAY_SECONDS * _COMPARED_RATE)
    best = np.roll(products, most_delay)[: 2 * most_delay].max()
    return bool(best > _SAME_SOUND * np.linalg.norm(one) * np.linalg.norm(other))
