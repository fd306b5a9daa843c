"""The sources' subtitles, retimed to an edit, as tracks of its video file."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any

import av
from av.container import OutputContainer

from vidsum_core.editing.edit import Edit
from vidsum_core.media.subtitles import Cue, Subtitles, subtitles_of

_MILLISECOND = Fraction(1, 1000)
_SHORTEST_SCRAP_SECONDS = 0.2  # what a cut leaves of a cue would only flash if it were shorter
_MOST_CHARACTERS = 16_000  # MP4 counts a cue's bytes in 16 bits
# FFmpeg's encoder takes the track's default style from such a header, and has its own where this is silent.
_NO_STYLES = b"[Script Info]\nScriptType: v4.00+\n"


def retimed_subtitles(edit: Edit) -> list[Subtitles]:
    """Tracks of different sources are joined if they have the same language and title."""
    read = {
        footage: subtitles_of(footage.file) + ([footage.captions] if footage.captions else [])
        for footage in {part.footage for part in edit.parts}
    }
    joined: dict[tuple[str, str, int], list[Cue]] = defaultdict(list)
    for part, join_seconds in zip(edit.parts, edit.joins_seconds, strict=False):
        shift, alike = join_seconds - part.start_seconds, Counter[tuple[str, str]]()
        for track in read[part.footage]:
            alike[track.language, track.title] += 1
            cues = joined[track.language, track.title, alike[track.language, track.title]]
            for cue in track.cues:
                start, end = (
                    max(cue.start_seconds, part.start_seconds),
                    min(cue.end_seconds, part.end_seconds),
                )
                if end - start >= min(_SHORTEST_SCRAP_SECONDS, cue.end_seconds - cue.start_seconds):
                    cues.append(Cue(start + shift, end + shift, cue.text))
    return [Subtitles(language, title, cues) for (language, title, _), cues in joined.items() if cues]


def subtitle_packets(edit: Edit, output: OutputContainer) -> list["av.Packet[Any]"]:
    """Adds their tracks to the output. Mux the packets once it has all its other tracks."""
    is_mp4, packets = output.format.name == "mp4", []
    for track in retimed_subtitles(edit):
        stream: Any = output.add_stream("mov_text" if is_mp4 else "subrip", time_base=_MILLISECOND)
        stream.codec_context.subtitle_header = _NO_STYLES
        stream.metadata.update({"language": track.language} | ({"title": track.title} if track.title else {}))
        for start, end, text in _one_at_a_time(track.cues):
            data = text[:_MOST_CHARACTERS].encode()
            packet: av.Packet[Any] = av.Packet(len(data).to_bytes(2) + data if is_mp4 else data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, _MILLISECOND, True
            packet.pts, packet.dts, packet.duration = start, start, end - start
            packets.append(packet)
    return packets


def _one_at_a_time(cues: list[Cue]) -> Iterator[tuple[int, int, str]]:
    """In milliseconds. MP4 cannot overlap cues, so those that are shown together become one."""
    changes: dict[int, list[int]] = defaultdict(list)
    for index, cue in enumerate(cues):
        for seconds in (cue.start_seconds, cue.end_seconds):
            changes[round(seconds * 1000)].append(index)
    shown: set[int] = set()
    for start, end in pairwise(sorted(changes)):
        for index in changes[start]:
            shown ^= {index}
        if shown:
            yield start, end, "\n".join(cues[index].text for index in sorted(shown))
