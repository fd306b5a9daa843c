"""Where a summary's source lies, in the forms that editors and browsers want."""

from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from vidsum_core.text import printable


def source_url(source: str) -> str:
    return Path(source).as_uri() if Path(source).is_absolute() else printable(source)


def source_name(source: str) -> str:
    return printable(unquote(PurePosixPath(urlsplit(source_url(source)).path).name))
