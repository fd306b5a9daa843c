"""The videos that a search covers, and their place in the store."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from vidsum_core.analysis.tracks import Tracks, tracks_of
from vidsum_core.archive.discovery import search
from vidsum_core.archive.manifest import MANIFEST_NAME, read_manifest
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.urls import is_url, local_path
from vidsum_core.editing.summary import Summary
from vidsum_core.finding.options import SearchOptions
from vidsum_core.job import Setup
from vidsum_core.media.source import SourceFile
from vidsum_core.outputs.record import SUMMARY_NAME, read_record
from vidsum_core.outputs.reel_record import reel_names
from vidsum_core.runner.reel import remembered_options
from vidsum_core.settings import FeatureOptions
from vidsum_core.store.analysis import stored_duration
from vidsum_core.store.store import Entry, Store


@dataclass(frozen=True)
class Video:
    source: str
    folder: str  # of its results, or else its source again
    content: str
    duration_seconds: float
    reels_entry: Entry | None = None  # for a reel's source that has no summary

    @property
    def file(self) -> SourceFile:
        return SourceFile.of(self.source) if is_url(self.source) else SourceFile(str(local_path(self.source)))

    def entry(self, options: SearchOptions) -> Entry:
        if self.reels_entry:
            return self.reels_entry
        try:
            summary = Summary.read(options.folder / self.folder / SUMMARY_NAME)
        except ValidationError:
            raise VidsumError(f"its {SUMMARY_NAME} is spoilt: delete it, and summarize again") from None
        heard = str(summary.settings.get("sound_tracks", "auto"))
        return Entry(Store(options.store_folder), summary.feature_space, self.content, heard)

    def analysed(self, entry: Entry, options: SearchOptions) -> Tracks:
        """For a video whose tracks the store lacks."""
        if entry.space.weights != "pretrained":
            raise VidsumError("the store lacks it: pass the --store that it was summarized with")
        if entry.store.content_of(self.file, self.file.stamp()) != self.content:
            raise VidsumError("it has changed since it was summarized: summarize it again")
        asked = FeatureOptions(store=options.store, device=options.device, sound_tracks=entry.sound_tracks)
        return tracks_of(self.file, asked, entry.space)


def videos_in(folder: Path) -> list[Video]:
    """Those that have a summary. Of exact copies, only the original."""
    if not (folder / MANIFEST_NAME).is_file() and not reel_names(folder):
        raise VidsumError(
            f"{folder} holds no summaries and no reel: name a folder that `vidsum` got as --out"
        )
    videos = []
    for row in read_manifest(folder).values():
        if row.status != "failed" and not row.source_gone and not row.duplicate_of:
            # The first release's manifest does not tell the content.
            content = row.content or getattr(read_record(folder / row.folder), "content", None)
            videos += [Video(row.path, row.folder, content, row.duration_seconds or 0)] if content else []
    return videos


def with_reels_sources(videos: list[Video], options: SearchOptions) -> list[Video]:
    """Also the videos that the folder's reels were chosen from, as far as the store has them."""
    by_content = {video.content: video for video in videos}
    for name in reel_names(options.folder):
        with suppress(VidsumError, OSError):  # a reel that was never finished, or whose sources are gone
            asked = remembered_options(options.folder, name)
            store, space = Store(options.store or asked.store_folder), Setup.of(asked).model.space
            for found in search(asked.sources, asked.include, asked.exclude).videos:
                content = store.known_content(found.file, found.stamp)
                if content and content not in by_content:
                    entry = Entry(store, space, content, asked.sound_tracks)
                    if seconds := stored_duration(entry.features_path):
                        by_content[content] = Video(found.source, found.source, content, seconds, entry)
    return list(by_content.values())
