"""The feature store. Every entry is named by the video's content and by what shaped it.

paths/      which content a path had when it was last seen, so that an unchanged file is not read
features/   SPACE/CONTENT.parquet
stills/     SPACE/CONTENT.zip
derived/    SPACE/CONTENT.KIND.npz: shots, and each model's scores
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from vidsum_core.atomic import write_atomically
from vidsum_core.features.space import FeatureSpace
from vidsum_core.keys import key_of
from vidsum_core.video.source import SourceFile, Stamp

_PATH_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Entry:
    """A reference to one video's analysis in one space."""

    store: Path
    space: FeatureSpace
    content: str

    def path(self, kind: str, suffix: str) -> Path:
        return self.store / kind / space_folder(self.space) / (self.content + suffix)

    @property
    def features_path(self) -> Path:
        return self.path("features", ".parquet")

    @property
    def stills_path(self) -> Path:
        return self.path("stills", ".zip")


@dataclass(frozen=True)
class SeenPath:
    source: str
    stamp: Stamp
    content: str


def space_folder(space: FeatureSpace) -> str:
    return re.sub(r"[^\w.]+", "-", space.backbone) + "-" + key_of(space.model_dump())[:10]


def known_content(store: Path, source: SourceFile, stamp: Stamp) -> str | None:
    seen = read_seen_path(_seen_path_file(store, source))
    return seen.content if seen and seen.stamp == stamp and stamp.version else None


def remember_content(store: Path, source: SourceFile, stamp: Stamp, content: str) -> None:
    fields = {
        "source": str(source),
        "size_bytes": stamp.size_bytes,
        "version": stamp.version,
        "content": content,
    }
    write_atomically(
        _seen_path_file(store, source), json.dumps({"format_version": _PATH_FORMAT_VERSION, **fields})
    )


def read_seen_path(path: Path) -> SeenPath | None:
    try:
        fields = json.loads(path.read_bytes())
        return SeenPath(fields["source"], Stamp(fields["size_bytes"], fields["version"]), fields["content"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _seen_path_file(store: Path, source: SourceFile) -> Path:
    key = key_of(str(source))
    return store / "paths" / key[:2] / f"{key}.json"
