"""Sources as text: URLs, names and what must be kept out of them."""

import os
import re
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from vidsum_core.base.keys import key_of
from vidsum_core.base.text import printable

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+(::[a-zA-Z0-9+.-]+)*://")
_USER = re.compile(r"(?<=://)([^/@\s]*|[^/:@\s]*:(?!\d+/)[^@\s]*)@(?:[^/@\s]*@)*")
_QUERY = re.compile(r"(https?://[^?\s]*)\?[^\s'\"]*")
# The parameters with which S3, Google, CloudFront, Azure and Akamai sign a link, and the usual words for a secret.
_SIGNING = re.compile(
    r"x-(amz|goog)-.*|.*(signature|token|secret|password|accesskeyid|accessid|api_?key).*|expires?|policy"
    r"|key-pair-id|sig|s[eprtv]|s[ip]p|spr|srt|ss|sk(oid|tid|[tesv])|auth|hmac|hdnts",
    re.IGNORECASE,
)
_NAMING = re.compile(r"id|v|(video|clip|file|camera|channel)(_?id|_?name)?|name", re.IGNORECASE)


def is_url(source: str) -> bool:
    return _URL.match(source) is not None


def without_credentials(text: str) -> str:
    """Drop user names, passwords and signed queries from every URL in the text."""
    return _QUERY.sub(r"\1", _USER.sub("", text))


def public_url(url: str) -> str:
    """What tells one remote video from another, with nothing secret, and the same under a new signature.

    A parameter that is known neither to name the video nor to sign the link counts only through a hash.
    """
    query = url.partition("?")[2] if _QUERY.match(url) else ""
    fields = sorted(
        field for field in parse_qsl(query, keep_blank_values=True) if not _SIGNING.fullmatch(field[0])
    )
    shown = [field for field in fields if _NAMING.fullmatch(field[0]) and not is_url(field[1])]
    digest = f"#{key_of(fields)[:10]}" * (shown != fields)
    return without_credentials(url) + f"?{urlencode(shown)}" * bool(shown) + digest


def escaped(name: str) -> str:
    """A file name as valid text, even if its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def local_path(source: str) -> Path:
    """The file that an `escaped` path stands for."""
    if "\\x" not in source or os.path.lexists(source):
        return Path(source)
    raw = re.sub(rb"\\x([89a-f][0-9a-f])", lambda byte: bytes.fromhex(byte[1].decode()), source.encode())
    return Path(os.fsdecode(raw))


def is_missing(source: str) -> bool:
    """False where there is no telling: for a URL, or a folder that may not be read."""
    try:
        return not is_url(source) and not local_path(source).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


def source_url(source: str) -> str:
    return Path(source).as_uri() if Path(source).is_absolute() else printable(source)


def source_name(source: str) -> str:
    return printable(unquote(PurePosixPath(urlsplit(source_url(source)).path).name))
