"""The tracks that tell what a video says and shows. Only subtitles are read without being asked for."""

from vidsum_core.media.source import SourceFile
from vidsum_core.media.subtitles import Subtitles, embedded_subtitles, sidecar_subtitles
from vidsum_core.store.store import Entry
from vidsum_core.store.subtitles import read_subtitles, write_subtitles
from vidsum_core.store.tracks import SUBTITLES


def source_subtitles(source: SourceFile, entry: Entry) -> list[Subtitles]:
    """The files beside the video are read each time, since they can change while it does not."""
    if (embedded := read_subtitles(entry, SUBTITLES)) is None:
        stamp, embedded = source.stamp(), embedded_subtitles(source)
        if entry.store.content_of(source, stamp) == entry.content:
            write_subtitles(entry, SUBTITLES, embedded)
    return sidecar_subtitles(source) + embedded
