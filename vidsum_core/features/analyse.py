"""A video's analysis, from the store if it is there."""

import time

from vidsum_core.errors import PassingError, UnreadableVideoError
from vidsum_core.features.analysis import Analysis
from vidsum_core.features.parquet import read_analysis, write_analysis
from vidsum_core.features.space import FeatureSpace
from vidsum_core.features.stills import writing_stills
from vidsum_core.features.store import Entry, known_content, remember_content
from vidsum_core.heartbeat import locked, pause
from vidsum_core.machine import Share
from vidsum_core.settings import FeatureOptions
from vidsum_core.video.source import SourceFile, Stamp

_SETTLING_SECONDS = 1.0


def stored_analysis(
    source: SourceFile, space: FeatureSpace, options: FeatureOptions, share: Share
) -> tuple[Entry, Analysis]:
    store, stamp = options.store_folder, source.stamp()
    content = known_content(store, source, stamp)
    if content is None:
        content = source.content_hash()
        check_unchanged(source, stamp)
        remember_content(store, source, stamp, content)
    entry = Entry(store, space, content)
    if analysis := read_analysis(entry.features_path):
        return entry, analysis
    with locked(entry.path("locks", ".lock")):  # a duplicate, or another run, may be at it already
        return entry, read_analysis(entry.features_path) or _analysed(source, stamp, entry, options, share)


def check_unchanged(source: SourceFile, stamp: Stamp, looks_unfinished: bool = False) -> None:
    """A file that looks unfinished, and is brand new, gets a moment to show that it is growing."""
    if looks_unfinished:
        time.sleep(max(0, min(_SETTLING_SECONDS, _SETTLING_SECONDS - source.age_seconds())))
    if source.stamp() != stamp:
        raise PassingError(
            "the file changed while it was read: if it is being copied, run again when that ends"
        )


def _analysed(
    source: SourceFile, stamp: Stamp, entry: Entry, options: FeatureOptions, share: Share
) -> Analysis:
    pause()
    from vidsum_core.features.extract import extract  # torch takes seconds to import

    with writing_stills(entry.stills_path) as stills:
        try:
            analysis = extract(source, entry, options, share, stills)
        except UnreadableVideoError:
            check_unchanged(source, stamp, looks_unfinished=True)
            raise
        check_unchanged(source, stamp, looks_unfinished=analysis.problem is not None)
    write_analysis(entry.features_path, analysis, str(source))
    return analysis
