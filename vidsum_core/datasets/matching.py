"""Finding the video that a label or an annotation names."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from vidsum_core.base.errors import VidsumError
from vidsum_core.media.source import FoundVideo

_HINTS = 3  # each is a search of the whole archive


class MissingVideoError(VidsumError):
    """No video of the archive has that name."""


class VideoIndex:
    """Knows each video by its full path, by its path in the archive, and by any unique ending of that."""

    def __init__(self, videos: Sequence[FoundVideo]) -> None:
        self._exact: dict[str, list[FoundVideo]] = defaultdict(list)
        self._by_name: dict[str, list[FoundVideo]] = defaultdict(list)
        self._by_ending: dict[str, list[FoundVideo]] = defaultdict(list)
        self._misses = 0
        for video in videos:
            for spelling in {video.source, video.name, str(Path(video.source).resolve())}:
                self._exact[spelling].append(video)
            self._by_name[_folded(video.name)].append(video)
            for ending in _endings(_folded(video.source)):
                for spelling in {ending, ending.removesuffix(PurePosixPath(ending).suffix)}:
                    self._by_ending[spelling].append(video)

    def find(self, name: str) -> FoundVideo:
        folded = _folded(name)
        found = self._exact.get(name) or self._by_name.get(folded) or self._by_ending.get(folded)
        found = found or self._elsewhere(name)
        if not found:
            self._misses += 1
            names = list(self._by_name) if self._misses <= _HINTS else []
            close = get_close_matches(folded, names, n=1, cutoff=0.8)
            hint = f": did you mean {self._by_name[close[0]][0].name!r}?" if close else ""
            raise MissingVideoError(f"the archive has no video {name!r}{hint}")
        if len(found) > 1:
            raise VidsumError(
                f"{name!r} could be {found[0].source} or {found[1].source}: give its folder too"
            )
        return found[0]

    def _elsewhere(self, name: str) -> list[FoundVideo] | None:
        """A path through a link, or from before the archive moved."""
        try:
            if Path(name).is_absolute() and Path(name).exists():
                return self._exact.get(str(Path(name).resolve()))
        except OSError:  # no file can have such a name
            return None
        folded = _folded(name)
        if not (folded.startswith("/") or folded[1:3] == ":/"):
            return None
        return next((self._by_name[end] for end in _endings(folded) if end in self._by_name), None)


def _folded(name: str) -> str:
    """Windows, macOS and spreadsheets respell separators, case, accents and spaces."""
    return unicodedata.normalize("NFKC", name).casefold().replace("\\", "/").removeprefix("./")


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]
