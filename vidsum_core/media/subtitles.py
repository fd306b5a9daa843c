"""A source's text subtitles, from its own tracks and from files beside it."""

import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import av
from av.container import InputContainer
from av.stream import Discard
from av.subtitles.subtitle import AssSubtitle
from charset_normalizer import from_bytes

from vidsum_core.base.heartbeat import beat
from vidsum_core.media.container import open_video
from vidsum_core.media.sidecars import DEMUXERS, subtitle_files
from vidsum_core.media.source import SourceFile

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "gb18030"]  # among more, a short text is misjudged
# Drones and dash cameras log their position as subtitles.
_POSITION = re.compile(
    r"\b(gps|lat(itude)?|long?t?(itude)?)\W{1,4}[NSEW]?\d+\.\d{3}"
    r"|\$G.RMC|\b[NS]:? ?\d+\.\d{4}|\d\.\d{4,}\W{1,4}\d+\.\d{4}",
    re.IGNORECASE,
)
# File names have the two letters of ISO 639-1, and MP4 takes only the three of ISO 639-2.
_LANGUAGES = dict(
    pair.split(":")
    for pair in [
        "ar:ara",
        "cs:ces",
        "da:dan",
        "de:deu",
        "el:ell",
        "en:eng",
        "es:spa",
        "fi:fin",
        "fr:fra",
        "he:heb",
        "hi:hin",
        "hu:hun",
        "id:ind",
        "it:ita",
        "ja:jpn",
        "ko:kor",
        "nl:nld",
        "no:nor",
        "pl:pol",
        "pt:por",
        "ro:ron",
        "ru:rus",
        "sv:swe",
        "th:tha",
        "tr:tur",
        "uk:ukr",
        "vi:vie",
        "zh:zho",
    ]
)


@dataclass(frozen=True)
class Cue:
    start_seconds: float
    end_seconds: float
    text: str


@dataclass(frozen=True)
class Subtitles:
    language: str  # three letters, and "und" if unknown
    title: str
    cues: list[Cue]


def subtitles_of(source: SourceFile) -> list[Subtitles]:
    """Without styles, on the player's clock. A track that tells where the camera was is left out."""
    return embedded_subtitles(source) + sidecar_subtitles(source)


def embedded_subtitles(source: SourceFile) -> list[Subtitles]:
    with open_video(source) as video:
        return list(_text_tracks(video.container, (video.container.start_time or 0) / av.time_base))


def sidecar_subtitles(source: SourceFile) -> list[Subtitles]:
    return [
        replace(track, language=language_code(label))
        for file, label in subtitle_files(source)
        for track in _read_file(file)
    ]


def language_code(label: str) -> str:
    return label.lower() if len(label) == 3 else _LANGUAGES.get(label.lower(), "und")


def _read_file(file: SourceFile) -> list[Subtitles]:
    with file.open() as opened:
        text = str(from_bytes(opened.read(), cp_isolation=_ENCODINGS).best() or "")
    # FFmpeg loses cues at a NUL, and where lines end in a carriage return alone.
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text).replace("\0", ""))
    demuxer = DEMUXERS[PurePosixPath(file.path).suffix.lower()]
    with suppress(av.FFmpegError), av.open(io.BytesIO(text.encode()), "r", format=demuxer) as container:
        return list(_text_tracks(container, 0))
    return []


def _text_tracks(container: InputContainer, origin_seconds: float) -> Iterator[Subtitles]:
    cues: dict[av.stream.Stream, list[Cue]] = {}
    for stream in container.streams:
        if stream.type == "subtitle" and stream.codec_context and stream.codec_context.codec.text_sub:
            cues[stream] = []
        else:
            stream.discard = Discard.all
    with suppress(av.FFmpegError):  # a damaged file keeps what was read
        for packet in container.demux(*cues) if cues else ():
            beat()
            if packet.size and packet.pts is not None and (text := _text_of(packet)):
                start = float(packet.pts * packet.time_base) - origin_seconds
                cues[packet.stream].append(
                    Cue(start, start + float((packet.duration or 0) * packet.time_base), text)
                )
    for stream, own in cues.items():
        if not any(_POSITION.search(cue.text) for cue in own):
            yield Subtitles(stream.language or "und", stream.metadata.get("title", ""), own)


def _text_of(packet: "av.Packet[av.stream.Stream]") -> str:
    try:
        lines = [line.dialogue for line in packet.decode() if isinstance(line, AssSubtitle)]
    except av.FFmpegError:
        return ""
    return b"\n".join(lines).decode(errors="replace").strip()
