"""The store. A track is named by the video's content, its own name and version, and the settings that shaped it.

paths/      which content a path had when it was last seen, so that an unchanged file is not read
features/   SPACE/CONTENT.parquet
stills/     SPACE/CONTENT.zip
derived/    SPACE/CONTENT.TRACK-VERSION.npz, or sound/CONTENT.TRACK-VERSION.npz
indexes/    for each output folder that was searched, a copy of its tracks that is quick to search
"""

import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.atomic import atomic_path, write_atomically
from vidsum_core.base.keys import key_of
from vidsum_core.base.urls import is_url
from vidsum_core.media import ADAPTIVE
from vidsum_core.media.source import SourceFile, Stamp
from vidsum_core.store.space import FeatureSpace
from vidsum_core.store.tracks import ACTIVITY, LOUDNESS, SPEECH, Track, transcript_track

_PATH_FORMAT_VERSION = 1


@dataclass(frozen=True)
class SeenPath:
    source: str
    stamp: Stamp
    content: str

    def is_current(self) -> bool:
        """A remote file is taken on trust, since its credentials are not stored."""
        try:
            return is_url(self.source) or SourceFile(self.source).stamp() == self.stamp
        except OSError:
            return False


@dataclass(frozen=True)
class Store:
    folder: Path

    def videos(self) -> dict[str, list[str]]:
        """Each analysed content, with the paths that still hold it."""
        paths: dict[str, list[str]] = defaultdict(list)
        for _, seen in self.seen_paths():
            paths[seen.content] += [seen.source] * seen.is_current()
        return {path.stem: sorted(paths[path.stem]) for path in self.folder.glob("features/*/*.parquet")}

    def seen_paths(self) -> Iterator[tuple[Path, SeenPath]]:
        """Each with the file that records it."""
        return ((path, seen) for path in self.folder.glob("paths/*/*.json") if (seen := _read_seen(path)))

    def transcripts(self) -> dict[str, list[Track]]:
        """By content, newest first."""
        found: dict[str, list[Track]] = defaultdict(list)
        paths = self.folder.glob(f"derived/sound/*.{transcript_track('*')}*.npz")
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime_ns):
            content, _, name = path.name.partition(".")
            found[content].append(transcript_track(name.split("-")[1]))
        return found

    def index_folder(self, out: Path) -> Path:
        return self.folder / "indexes" / key_of(str(out))

    def known_content(self, source: SourceFile, stamp: Stamp) -> str | None:
        seen = _read_seen(self._seen_file(source))
        return seen.content if seen and seen.stamp == stamp and stamp.version else None

    def content_of(self, source: SourceFile, stamp: Stamp) -> str:
        """Reads the file only if it is new or has changed."""
        if (content := self.known_content(source, stamp)) is None:
            content = source.content_hash()
            source.check_unchanged(stamp)
            fields = {"source": str(source), **asdict(stamp), "content": content}
            write_atomically(
                self._seen_file(source), json.dumps({"format_version": _PATH_FORMAT_VERSION, **fields})
            )
        return content

    def _seen_file(self, source: SourceFile) -> Path:
        key = key_of(str(source))
        return self.folder / "paths" / key[:2] / f"{key}.json"


@dataclass(frozen=True)
class Entry:
    """Where one video's tracks lie, for one feature space."""

    store: Store
    space: FeatureSpace
    content: str
    sound_tracks: str = "auto"  # which were heard, as the setting names them

    @cached_property
    def stored_space(self) -> FeatureSpace:
        """Two samples a second hold all that adaptive sampling would see, so those that are stored serve for it."""
        closest = self.space.model_copy(update={"sampling": "2"})
        if self.space.sampling == ADAPTIVE and not self._path_in(self.space, "features", ".parquet").exists():
            return closest if self._path_in(closest, "features", ".parquet").exists() else self.space
        return self.space

    def path(self, kind: str, suffix: str) -> Path:
        return self._path_in(self.stored_space, kind, suffix)

    def _path_in(self, space: FeatureSpace, kind: str, suffix: str) -> Path:
        folder = re.sub(r"[^\w.]+", "-", space.backbone) + "-" + key_of(space.model_dump())[:10]
        return self.store.folder / kind / folder / (self.content + suffix)

    @property
    def features_path(self) -> Path:
        return self.path("features", ".parquet")

    @property
    def stills_path(self) -> Path:
        return self.path("stills", ".zip")

    def track_path(self, track: Track) -> Path:
        heard = f"-{key_of(self.sound_tracks)[:10]}" * (track.is_of_sound and self.sound_tracks != "auto")
        path = self.path("derived", f".{track}{heard}.npz")
        return path.parent.with_name("sound") / path.name if track.is_of_sound else path

    def is_analysed(self) -> bool:
        """Nothing more has to be read from the video."""
        return all(
            path.exists()
            for path in (self.features_path, *map(self.track_path, (ACTIVITY, SPEECH, LOUDNESS)))
        )

    def read(self, track: Track, made_from: str = "values") -> NDArray[Any] | None:
        """None if it is missing, damaged, or made from other inputs."""
        with (
            suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
            self.track_path(track).open("rb") as file,
            np.load(file, allow_pickle=False) as stored,
        ):
            return np.asarray(stored[made_from])
        return None

    def write(self, track: Track, values: NDArray[Any], made_from: str = "values") -> None:
        arrays: dict[str, Any] = {made_from: values}
        with atomic_path(self.track_path(track)) as unfinished, unfinished.open("wb") as file:
            np.savez(file, **arrays)


def _read_seen(path: Path) -> SeenPath | None:
    try:
        fields = json.loads(path.read_bytes())
        return SeenPath(fields["source"], Stamp(fields["size_bytes"], fields["version"]), fields["content"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
