"""Finding the video that a label or an annotation names."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path, PurePosixPath

from vidsum_core.archive.discovery import is_video
from vidsum_core.base.errors import VidsumError
from vidsum_core.media.source import FoundVideo

_HINTS = 3  # each is a search of the whole archive


class MissingVideoError(VidsumError):
    """No video of the archive has that name."""


class VideoIndex:
    """Knows each video by its full path, by its path in the archive, and by any unique ending of that."""

    def __init__(self, videos: Sequence[FoundVideo], names: Iterable[str] = ()) -> None:
        """`names` are all that will be looked up. Together they show where a moved archive lay."""
        self._exact: dict[str, list[FoundVideo]] = defaultdict(list)
        self._by_name: dict[str, list[FoundVideo]] = defaultdict(list)
        self._by_ending: dict[str, list[FoundVideo]] = defaultdict(list)
        self._is_in_use: dict[Path, bool] = {}
        self._misses = 0
        for video in videos:
            for spelling in {video.source, video.name, str(Path(video.source).resolve())}:
                self._exact[spelling].append(video)
            self._by_name[_folded(video.name)].append(video)
            for ending in _endings(_folded(video.source)):
                for spelling in {ending, ending.removesuffix(PurePosixPath(ending).suffix)}:
                    self._by_ending[spelling].append(video)
        self._folders = {name.partition("/")[0] for name in self._by_name if "/" in name}
        self._roots = {_folded(video.source).removesuffix(_folded(video.name)) for video in videos}
        self._roots |= {root for name in names if (root := self._root_of(_folded(name)))}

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
        if (root := self._root_of(folded)) is None:
            return None
        # What is cut off must be the archive's old place, and not also a folder in it: once 2019/IMG_1.mp4
        # is deleted, its labels are not those of IMG_1.mp4.
        is_too_deep = root.split("/")[-2] in self._folders or any(
            root[: index + 1] in self._roots for index, letter in enumerate(root[:-1]) if letter == "/"
        )
        if is_too_deep or self._holds_videos(Path(name).parent):
            return None
        return self._by_name[folded.removeprefix(root)]

    def _root_of(self, folded: str) -> str | None:
        """Of a full path, what comes before the longest ending that is a name in the archive."""
        if not (folded.startswith("/") or folded[1:3] == ":/"):
            return None
        return next((folded.removesuffix(end) for end in _endings(folded)[1:] if end in self._by_name), None)

    def _holds_videos(self, folder: Path) -> bool:
        """Then it has not moved."""
        if folder not in self._is_in_use:
            self._is_in_use[folder] = folder.is_absolute() and any(
                is_video(path.name) for path in folder.glob("*")
            )
        return self._is_in_use[folder]


def _folded(name: str) -> str:
    """Windows, macOS and spreadsheets respell separators, case, accents and spaces."""
    return unicodedata.normalize("NFKC", name).casefold().replace("\\", "/").removeprefix("./")


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[first:]) for first in range(len(parts))]
