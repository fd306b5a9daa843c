"""The subtitle files that lie beside a video. Light to import, since every plan looks for them."""

import glob
import os
import re
from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from vidsum_core.base.keys import key_of
from vidsum_core.media.source import SourceFile, remote_files

DEMUXERS = {".srt": "srt", ".vtt": "webvtt", ".ass": "ass", ".ssa": "ass"}
# What stands between the video's name and the suffix, as in film.pt-BR.forced.srt
_LABEL = re.compile(r"(?:\.([a-z]{2,3})(?:[-_]\w{2,4})?)?(?:\.(?:forced|sdh|cc|default))?", re.IGNORECASE)


def subtitle_files(source: SourceFile) -> list[tuple[SourceFile, str]]:
    """Those named after the video, each with the language in its name."""
    stem = os.path.splitext(source.path)[0]  # noqa: PTH122 (it may be a remote path)
    found = []
    for path in _neighbours(source, stem):
        suffix = PurePosixPath(path).suffix
        if path.startswith(stem) and suffix.lower() in DEMUXERS:
            between = path.removeprefix(source.path).removeprefix(stem).removesuffix(suffix)
            if label := _LABEL.fullmatch(between):
                found.append((replace(source, path=path), label[1] or ""))
    return found


def sidecars_key(source: SourceFile) -> str:
    """It changes when they do, and is empty without any. A remote folder is too slow to ask for every video."""
    with suppress(OSError):
        if files := [] if source.under_url else subtitle_files(source):
            return key_of([(label, file.stamp()) for file, label in files])
    return ""


def _neighbours(source: SourceFile, stem: str) -> list[str]:
    with suppress(OSError):  # one may be allowed to read a video, and not to list its folder
        if source.under_url is None:
            folder = os.path.dirname(source.path)  # noqa: PTH120 (pathlib is slow, for a million videos)
            paths = _subtitle_paths(folder, os.stat(folder).st_mtime_ns)  # noqa: PTH116
            return paths[bisect_left(paths, stem + ".") : bisect_left(paths, stem + "/")]
        if not source.under_url.lower().startswith("http"):  # a web server has no listing
            return sorted(remote_files(source.under_url)[0].glob(glob.escape(stem) + ".*"))
    return []


@lru_cache(maxsize=16)
def _subtitle_paths(folder: str, _version: int) -> list[str]:
    """A folder of many videos is listed once, not once for each."""
    return sorted(
        str(path) for path in Path(folder).iterdir() if path.suffix.lower() in DEMUXERS and path.is_file()
    )
