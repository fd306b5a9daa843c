"""A source's text subtitles, from its own tracks and from files beside it."""

import glob
import io
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

import av
from av.container import InputContainer
from av.stream import Discard
from av.subtitles.subtitle import AssSubtitle
from charset_normalizer import from_bytes

from vidsum_core.base.heartbeat import beat
from vidsum_core.media.container import open_video
from vidsum_core.media.source import SourceFile, remote_files

_DEMUXERS = {".srt": "srt", ".vtt": "webvtt", ".ass": "ass", ".ssa": "ass"}
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "gb18030"]  # among more, a short text is misjudged
# What stands between the video's name and the suffix, as in film.pt-BR.forced.srt
_LABEL = re.compile(r"(?:\.([a-z]{2,3})(?:[-_]\w{2,4})?)?(?:\.(?:forced|sdh|cc|default))?", re.IGNORECASE)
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
    with open_video(source) as video:
        tracks = list(_text_tracks(video.container, (video.container.start_time or 0) / av.time_base))
    for file, label in subtitle_files(source):
        language = label.lower() if len(label) == 3 else _LANGUAGES.get(label.lower(), "und")
        tracks += [replace(track, language=language) for track in _read_file(file)]
    return [track for track in tracks if not any(_POSITION.search(cue.text) for cue in track.cues)]


def subtitle_files(source: SourceFile) -> list[tuple[SourceFile, str]]:
    """Those named after the video, each with the language in its name."""
    stem = os.path.splitext(source.path)[0]  # noqa: PTH122 (it may be a remote path)
    found = []
    for path in _neighbours(source, stem):
        suffix = PurePosixPath(path).suffix
        if path.startswith(stem) and suffix.lower() in _DEMUXERS:
            between = path.removeprefix(source.path).removeprefix(stem).removesuffix(suffix)
            if label := _LABEL.fullmatch(between):
                found.append((replace(source, path=path), label[1] or ""))
    return found


def _neighbours(source: SourceFile, stem: str) -> list[str]:
    with suppress(OSError):  # one may be allowed to read a video, and not to list its folder
        if source.under_url is None:
            folder = Path(source.path).parent
            return _subtitle_paths(folder, folder.stat().st_mtime_ns)
        if not source.under_url.lower().startswith("http"):  # a web server has no listing
            return sorted(remote_files(source.under_url)[0].glob(glob.escape(stem) + ".*"))
    return []


@lru_cache(maxsize=16)
def _subtitle_paths(folder: Path, _version: int) -> list[str]:
    """A folder of many videos is listed once, not once for each."""
    return sorted(
        str(path) for path in folder.iterdir() if path.suffix.lower() in _DEMUXERS and path.is_file()
    )


def _read_file(file: SourceFile) -> list[Subtitles]:
    with file.open() as opened:
        text = str(from_bytes(opened.read(), cp_isolation=_ENCODINGS).best() or "")
    demuxer = _DEMUXERS[PurePosixPath(file.path).suffix.lower()]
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
        yield Subtitles(stream.language or "und", stream.metadata.get("title", ""), own)


def _text_of(packet: "av.Packet[av.stream.Stream]") -> str:
    try:
        lines = [line.dialogue for line in packet.decode() if isinstance(line, AssSubtitle)]
    except av.FFmpegError:
        return ""
    return b"\n".join(lines).decode(errors="replace").strip()
