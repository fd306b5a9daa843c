"""Every export of an edit."""

from collections.abc import Collection

from vidsum_core.editing.edit import Edit
from vidsum_core.outputs.exports.lists import csv_text, vtt_text
from vidsum_core.settings import TIMELINES


def export_files(edit: Edit, formats: Collection[str]) -> dict[str, bytes]:
    """The content of `summary.otio` and its like, by file name."""
    writers = {"vtt": vtt_text, "csv": csv_text}
    if not set(formats).isdisjoint(TIMELINES):
        from vidsum_core.outputs.exports import timelines  # its library is not on every Python

        writers |= {"otio": timelines.otio_text, "edl": timelines.edl_text, "xml": timelines.xml_text}
    return {f"summary.{suffix}": writers[suffix](edit).encode() for suffix in formats}
