"""Every export of an edit."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from vidsum_core.editing.edit import Edit
from vidsum_core.outputs.exports.fcpxml import fcpxml_text
from vidsum_core.outputs.exports.lists import csv_text, vtt_text
from vidsum_core.settings import TIMELINES


def export_files(
    edit: Edit, formats: Collection[str], path_map: Sequence[str] = (), name: str = "summary"
) -> dict[str, bytes]:
    """The content of `summary.otio` and its like, by file name."""
    linking = {"fcpxml": fcpxml_text}
    if not set(formats).isdisjoint(TIMELINES):
        from vidsum_core.outputs.exports import timelines  # its library is not on every Python

        linking |= {"otio": timelines.otio_text, "edl": timelines.edl_text, "xml": timelines.xml_text}
    writers: dict[str, Callable[[Edit], str]] = {"vtt": vtt_text, "csv": csv_text}
    writers |= {suffix: partial(write, path_map=path_map) for suffix, write in linking.items()}
    return {f"{name}.{suffix}": writers[suffix](edit).encode() for suffix in formats}
