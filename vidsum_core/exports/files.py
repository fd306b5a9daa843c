"""Every export of one summary."""

from collections.abc import Collection

from vidsum_core.exports.lists import csv_text, vtt_text
from vidsum_core.exports.timelines import edl_text, otio_text, xml_text
from vidsum_core.summary import Summary
from vidsum_core.video.info import VideoInfo

_WRITERS = {"otio": otio_text, "edl": edl_text, "xml": xml_text, "vtt": vtt_text, "csv": csv_text}


def export_files(summary: Summary, info: VideoInfo, formats: Collection[str]) -> dict[str, bytes]:
    """The content of `summary.otio` and its like, by file name."""
    return {f"summary.{suffix}": _WRITERS[suffix](summary, info).encode() for suffix in formats}
