"""A page may be published, so it names none of the user's folders.

The paths lie in a hidden script beside it, which the page loads only when it is opened on this machine.
"""

import json
import re
from collections.abc import Mapping

# The folders of an absolute path. They may hold spaces if the path is quoted, or is all of the text.
_FOLDERS = re.compile(r"""(?<=')/[^']*/(?=[^'/]*')|(?<=")/[^"]*/(?=[^"/]*")|(?<![^\s(])/\S*/""")


def without_folders(text: str, source: str = "") -> str:
    """The text, with each path cut down to its last name."""
    folder, slash, _ = (source or (text if text.startswith("/") else "")).rpartition("/")
    return _FOLDERS.sub("", text.replace(folder + slash, "") if folder else text)


def paths_script(paths: Mapping[str, object]) -> bytes:
    fields = json.dumps({"format_version": 1, **paths}, separators=(",", ":"))
    return f"globalThis.privatePaths = {fields};\n".encode()
