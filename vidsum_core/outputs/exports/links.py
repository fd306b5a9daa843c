"""Where a timeline says that a source is."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from vidsum_core.base.urls import source_url
from vidsum_core.settings import split_path_map


def media_url(source: str, path_map: Sequence[str]) -> str:
    """On the editor's machine, if the source lies in a mapped folder. The deepest such folder counts."""
    url = source_url(source)
    for here, there in sorted(map(split_path_map, path_map), reverse=True):
        folder = source_url(here).removesuffix("/") + "/"
        if url.startswith(folder):
            rest = url.removeprefix(folder)
            return _file_url(there) + "/" + (rest if url.startswith(("file:", "http")) else quote(rest))
    return url


def _file_url(folder: str) -> str:
    """Of a path on any system, whichever this one is."""
    if not folder.startswith("/"):
        folder = re.sub(r"^(?=\w:)", "/", folder.replace("\\", "/"))
    return ("file:" if folder.startswith("//") else "file://") + quote(folder.rstrip("/"), safe="/:")
