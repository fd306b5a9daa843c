"""Sources as text: URLs, names and what must be kept out of them."""

import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from vidsum_core.base.text import printable

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+(::[a-zA-Z0-9+.-]+)*://")
_USER = re.compile(r"(?<=://)([^/@\s]*|[^/:@\s]*:(?!\d+/)[^@\s]*)@(?:[^/@\s]*@)*")
_QUERY = re.compile(r"(https?://[^?\s]*)\?[^\s'\"]*")


def is_url(source: str) -> bool:
    return _URL.match(source) is not None


def without_credentials(text: str) -> str:
    """Drop user names, passwords and signed queries from every URL in the text."""
    return _QUERY.sub(r"\1", _USER.sub("", text))


def escaped(name: str) -> str:
    """A file name as valid text, even if its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def source_url(source: str) -> str:
    return Path(source).as_uri() if Path(source).is_absolute() else printable(source)


def source_name(source: str) -> str:
    return printable(unquote(PurePosixPath(urlsplit(source_url(source)).path).name))
