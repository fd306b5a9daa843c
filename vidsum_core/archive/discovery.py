"""Finding the videos under the sources."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from vidsum_core.archive.manifest import MANIFEST_NAME, PAGE_NAME
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import some_of
from vidsum_core.base.urls import escaped, is_url, without_credentials
from vidsum_core.media.source import FoundVideo, SourceFile, Stamp, remote_files
from vidsum_core.outputs.ledger import SET_ASIDE
from vidsum_core.outputs.record import RECORD_NAME, VIDEO_NAMES
from vidsum_core.outputs.reel_record import REELS_FOLDER, is_reel_file, reel_names

_EXTENSIONS = (
    "264 265 360 3g2 3gp 3gp2 3gpp asf avc avi dav dif divx dv dvr-ms evo f4v flv h264 h265 hevc insv ivf k3g m1v "
    "m2p m2t m2ts m2v m4v mk3d mkv mod mov mp4 mpe mpeg mpg mpv mqv mts mxf nut obu ogm ogv osv qt rm rmvb tod tp "
    "trp ts vob vro webm wmv wtv xvid y4m"
)
_SUFFIXES = {f".{extension}" for extension in _EXTENSIONS.split()}
_MOST_KINDS = 12
# Recycle bins, and the previews that a NAS makes of every video.
_SYSTEM_FOLDERS = {
    "$recycle.bin",
    "#recycle",
    "@eadir",
    "__macosx",
    "system volume information",
    "lost+found",
}


@dataclass
class Search:
    """What lies under the sources."""

    videos: list[FoundVideo] = field(default_factory=list)  # each once, in a stable order
    unwanted: set[str] = field(default_factory=set)  # the sources that the patterns left out
    notices: list[str] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)  # by kind

    def not_taken(self) -> str | None:
        kinds = self.passed_over + Counter({"left out by the patterns": len(self.unwanted)})
        counts = [f"{count:,} {kind}" for kind, count in kinds.most_common()]
        return f"Not taken: {some_of(counts, _MOST_KINDS)}." if counts else None


def find_videos(sources: Sequence[str | Path]) -> list[FoundVideo]:
    return search(sources).videos


def search(sources: Sequence[str | Path], include: Sequence[str] = (), exclude: Sequence[str] = ()) -> Search:
    result, found, used = Search(), dict[str, FoundVideo](), set[str]()
    for source in map(str, sources):
        wanted, unwanted = _Patterns(include, source), _Patterns(exclude, source)
        for video in _under_url(source, result) if is_url(source) else _under_path(source, result):
            taking, leaving = wanted.matching(video.name), unwanted.matching(video.name)
            used |= taking | leaving
            if leaving or (include and not taking):
                result.unwanted.add(video.source)
            elif found.setdefault(video.source, video).stamp != video.stamp:
                result.notices.append(
                    f"skipped a second file at {video.source}: only its credentials tell it from the first, "
                    "so give it another --out"
                )
    for pattern in (pattern for pattern in (*include, *exclude) if pattern not in used):
        result.notices.append(
            f"the pattern {pattern!r} matches no video" + "; give each pattern by itself" * ("," in pattern)
        )
    result.videos = list(found.values())
    result.unwanted -= found.keys()
    return result


class _Patterns:
    """A pattern may match the path, any one folder or file name in it, or a folder that it starts with."""

    def __init__(self, patterns: Sequence[str], source: str) -> None:
        # Tab completion starts a path with the source itself.
        roots = [_plain(root) + "/" for root in (source, str(Path(source).expanduser().absolute()))]
        self._spellings = {
            pattern: {_plain(pattern).removeprefix(start) for start in ("", "**/", *roots)}
            for pattern in patterns
        }

    def matching(self, name: str) -> set[str]:
        if not self._spellings:
            return set()
        path = PurePosixPath(name.lower())
        forms = {str(path), *path.parts, *map(str, path.parents[:-1])}
        return {
            pattern
            for pattern, spellings in self._spellings.items()
            if any(form == each or fnmatchcase(form, each) for each in spellings for form in forms)
        }


def _plain(path: str) -> str:
    return path.lower().replace("\\", "/").removeprefix("./").rstrip("/")


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FOLDERS


def is_video(name: str) -> bool:
    return not _is_hidden(name) and not _passed_over_as(name)


def _passed_over_as(name: str) -> str | None:
    """The kind under which a file is counted, unless it is a video."""
    suffix = PurePosixPath(name).suffix.lower()
    return None if suffix in _SUFFIXES else escaped(suffix) or "with no extension"


def _under_path(source: str, result: Search) -> Iterator[FoundVideo]:
    path = Path(source).expanduser()
    if source and path.is_dir():
        return _walk(path.resolve(), result)
    if not path.is_file():
        raise VidsumError(
            f"there is no file or folder {escaped(source)!r}: check the path, and that its drive is mounted"
        )
    file = SourceFile.of(path)
    return iter([FoundVideo(file, escaped(path.name), file.stamp())])


def _walk(root: Path, result: Search) -> Iterator[FoundVideo]:
    """Depth first, with a stack of its own, since folders may nest deeper than calls can."""
    seen, stack = {root}, [("", _entries(root, result))]
    while stack:
        prefix, entries = stack[-1]
        if (entry := next(entries, None)) is None:
            stack.pop()
            continue
        name = prefix + escaped(entry.name)
        try:
            if _is_hidden(entry.name):
                result.passed_over["hidden"] += entry.is_dir() or not _passed_over_as(entry.name)
            elif entry.is_dir():
                folder = Path(entry.path).resolve() if entry.is_symlink() else Path(entry.path)
                if folder not in seen:
                    seen.add(folder)
                    stack.append((name + "/", _entries(folder, result)))
                elif entry.is_symlink():
                    result.notices.append(
                        f"skipped the link {name}: it loops back to a folder that is searched already"
                    )
            elif kind := _passed_over_as(entry.name):
                result.passed_over[kind] += 1
            elif entry.is_file() or not entry.stat():  # a broken link raises
                yield FoundVideo(SourceFile(entry.path), name, Stamp.of_stat(entry.stat()))
        except OSError as error:
            result.notices.append(f"skipped {name}: {error.strerror}")


def _entries(folder: Path, result: Search) -> Iterator[os.DirEntry[str]]:
    """Without vidsum's own files."""
    try:
        # Links come last, so that a folder is found under its real name.
        entries = sorted(os.scandir(folder), key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        result.notices.append(f"cannot search {escaped(str(folder))}: {error.strerror}")
        return iter(())
    names = {entry.name for entry in entries}
    if RECORD_NAME in names:
        strays = [entry.name for entry in entries if entry.is_dir() or _is_stray(entry.name)]
        result.notices += [_among_results(escaped(str(folder / name))) for name in strays]
        return iter(())
    own = (MANIFEST_NAME, PAGE_NAME) if MANIFEST_NAME in names else ()
    reels = reel_names(folder) if REELS_FOLDER in names else []
    return (
        entry
        for entry in entries
        if not (entry.name in own or is_reel_file(entry.name, reels)) or entry.is_dir()
    )


def _is_stray(name: str) -> bool:
    """A video in a folder of results that is not one of them."""
    is_result = name in VIDEO_NAMES or (SET_ASIDE.fullmatch(name) and name.endswith(VIDEO_NAMES))
    return is_video(name) and not is_result


def _among_results(path: str) -> str:
    return f"skipped {path}: it lies among a video's results, so move it out or name it as a source"


def _under_url(url: str, result: Search) -> Iterator[FoundVideo]:
    files, root = remote_files(url)
    try:
        details = files.info(root)
        is_folder = details["type"] == "directory" or (url.endswith("/") and files.isdir(root))
        listing = files.find(root, detail=True) if is_folder else {root: details}
    except Exception as error:  # each file system raises its own
        is_silent = isinstance(error.__cause__ or error, TimeoutError)
        cause = "the server does not answer" if is_silent else f"{type(error).__name__}: {error}"
        raise VidsumError(
            without_credentials(f"cannot list {url} ({cause}): check the address and credentials")
        ) from None
    results = {PurePosixPath(path).parent for path in listing if path.endswith("/" + RECORD_NAME)}
    for path, details in sorted(listing.items()):
        inner, file = PurePosixPath(without_credentials(path)), SourceFile(path, url)
        name = without_credentials(path).removeprefix(without_credentials(root)).strip("/")
        if not is_folder:
            yield FoundVideo(file, inner.name, Stamp.of_listing(details))
        elif inner.parent in results:
            result.notices += [_among_results(str(file))] * _is_stray(inner.name)
        elif kind := "hidden" if any(map(_is_hidden, name.split("/"))) else _passed_over_as(inner.name):
            result.passed_over[kind] += 1
        else:
            try:  # a web server's list of links gives no sizes
                yield FoundVideo(
                    file, name, file.stamp() if details.get("size") is None else Stamp.of_listing(details)
                )
            except OSError:
                result.notices.append(f"skipped {file}: the server lists it, but does not send it")
