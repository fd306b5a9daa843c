"""Finding the videos under the sources."""

import os
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.urls import escaped, is_url, without_credentials
from vidsum_core.media.source import FoundVideo, SourceFile, Stamp, remote_files
from vidsum_core.outputs.record import RECORD_NAME

_EXTENSIONS = (
    "3g2 3gp asf avi dav divx dv f4v flv h264 h265 hevc ivf m2t m2ts m2v m4v mkv mod "
    "mov mp4 mpe mpeg mpg mts mxf ogv qt rm rmvb tod ts vob webm wmv wtv y4m"
)
_SUFFIXES = {f".{extension}" for extension in _EXTENSIONS.split()}
# Recycle bins, and the previews that a NAS makes of every video.
_SYSTEM_FOLDERS = {
    "$recycle.bin",
    "#recycle",
    "@eadir",
    "__macosx",
    "system volume information",
    "lost+found",
}


def find_videos(
    sources: Sequence[str | Path],
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    notice: Callable[[str], None] = lambda _: None,
) -> list[FoundVideo]:
    """Each video once, in a stable order. `notice` is told of whatever could not be searched."""
    found: dict[str, FoundVideo] = {}
    used: set[str] = set()
    for source in map(str, sources):
        wanted, unwanted = _Patterns(include, source), _Patterns(exclude, source)
        for video in _under_url(source) if is_url(source) else _under_path(source, notice):
            taking, leaving = wanted.matching(video.name), unwanted.matching(video.name)
            used |= taking | leaving
            if (taking or not include) and not leaving:
                found.setdefault(video.source, video)
    for pattern in (pattern for pattern in (*include, *exclude) if pattern not in used):
        notice(
            f"the pattern {pattern!r} matches no video" + "; give each pattern by itself" * ("," in pattern)
        )
    return list(found.values())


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


def _is_video(name: str) -> bool:
    return not _is_hidden(name) and PurePosixPath(name).suffix.lower() in _SUFFIXES


def _under_path(source: str, notice: Callable[[str], None]) -> Iterator[FoundVideo]:
    path = Path(source).expanduser()
    if source and path.is_dir():
        return _walk(path.resolve(), "", set(), notice)
    if not path.is_file():
        raise VidsumError(
            f"there is no file or folder {escaped(source)!r}: check the path, and that its drive is mounted"
        )
    file = SourceFile.of(path)
    return iter([FoundVideo(file, escaped(path.name), file.stamp())])


def _walk(folder: Path, prefix: str, seen: set[Path], notice: Callable[[str], None]) -> Iterator[FoundVideo]:
    seen.add(folder.resolve())
    try:
        # Links come last, so that a folder is found under its real name.
        entries = sorted(os.scandir(folder), key=lambda entry: (entry.is_symlink(), entry.name))
    except OSError as error:
        notice(f"cannot search {escaped(str(folder))}: {error.strerror}")
        return
    if any(entry.name == RECORD_NAME for entry in entries):
        return
    for entry in entries:
        name, path = prefix + escaped(entry.name), Path(entry.path)
        try:
            if _is_hidden(entry.name):
                continue
            if entry.is_dir() and path.resolve() in seen:
                if entry.is_symlink():
                    notice(f"skipped the link {name}: it loops back to a folder that is searched already")
            elif entry.is_dir():
                yield from _walk(path, name + "/", seen, notice)
            elif _is_video(entry.name) and (entry.is_file() or not entry.stat()):  # a broken link raises
                yield FoundVideo(SourceFile.of(path), name, Stamp.of_stat(entry.stat()))
        except OSError as error:
            notice(f"skipped {name}: {error.strerror}")


def _under_url(url: str) -> Iterator[FoundVideo]:
    files, root = remote_files(url)
    try:
        details = files.info(root)
        is_folder = details["type"] == "directory" or (url.endswith("/") and files.isdir(root))
        listing = files.find(root, detail=True) if is_folder else {root: details}
    except Exception as error:  # each file system raises its own
        raise VidsumError(
            without_credentials(
                f"cannot list {url} ({type(error).__name__}: {error}): check the address and credentials"
            )
        ) from None
    results = {PurePosixPath(path).parent for path in listing if path.endswith("/" + RECORD_NAME)}
    for path, details in sorted(listing.items()):
        inner = PurePosixPath(without_credentials(path))
        name = path.removeprefix(root).strip("/") if is_folder else inner.name
        wanted = (
            _is_video(inner.name)
            and not any(map(_is_hidden, name.split("/")))
            and inner.parent not in results
        )
        if wanted or not is_folder:
            yield FoundVideo(SourceFile(path, url), name, Stamp.of_listing(details))
