"""The videos that a search covers, and their place in the store."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from vidsum_core.analysis.tracks import Tracks, tracks_of
from vidsum_core.archive.manifest import MANIFEST_NAME, read_manifest
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.urls import is_url, local_path
from vidsum_core.editing.summary import Summary
from vidsum_core.media.source import SourceFile
from vidsum_core.outputs.record import SUMMARY_NAME, read_record
from vidsum_core.settings import FeatureOptions, SearchOptions
from vidsum_core.store.store import Entry, Store


@dataclass(frozen=True)
class Video:
    source: str
    folder: str  # of its results
    content: str
    duration_seconds: float

    @property
    def file(self) -> SourceFile:
        return SourceFile.of(self.source) if is_url(self.source) else SourceFile(str(local_path(self.source)))

    def entry(self, options: SearchOptions) -> Entry:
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
    """Of exact copies, only the original."""
    if not (folder / MANIFEST_NAME).is_file():
        raise VidsumError(f"{folder} holds no summaries: name a folder that `vidsum summarize --out` wrote")
    videos = []
    for row in read_manifest(folder).values():
        if row.status != "failed" and not row.source_gone and not row.duplicate_of:
            # The first release's manifest does not tell the content.
            content = row.content or getattr(read_record(folder / row.folder), "content", None)
            videos += [Video(row.path, row.folder, content, row.duration_seconds or 0)] if content else []
    return videos
