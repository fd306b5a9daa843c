"""Marks in the output folder: a file for each content, so that they follow a video whatever its name."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.base.heartbeat import locked
from vidsum_core.editing.marks import NO_MARKS, Mark, Marks

FORMAT_VERSION = 1
MARKS_FOLDER = "vidsum-marks"  # not hidden: it is the user's work, and belongs in every copy of the results
_CONTENT = re.compile(r"[0-9a-f]{32}")


def read_marks(out: Path, content: str) -> Marks:
    """`content` is the hash of the video, as in the manifest."""
    path = _path(out, content)
    try:
        fields = json.loads(path.read_bytes())
        check_format_version(fields["format_version"], FORMAT_VERSION, path)
        budget = TypeAdapter(str | None).validate_python(fields.get("budget"))
        return Marks(budget=budget).overridden_by(
            Marks(TypeAdapter(tuple[Mark, ...]).validate_python(fields["marks"]))
        )
    except (FileNotFoundError, NotADirectoryError):
        return NO_MARKS
    except (ValueError, KeyError, TypeError):
        raise VidsumError(f"the marks in {path} are damaged: restore that file, or delete it") from None


def change_marks(out: Path, content: str, change: Callable[[Marks], Marks]) -> Marks:
    """Read, change and write as one step, whoever else is at it. Returns the marks that are now on disk."""
    path = _path(out, content)
    with locked(path.with_name(".lock")):
        before = read_marks(out, content)
        marks = change(before)
        if not marks:
            path.unlink(missing_ok=True)
        elif marks != before:
            fields = {"format_version": FORMAT_VERSION, "marks": list(map(asdict, marks.ranges))}
            write_atomically(path, json.dumps(fields | {"budget": marks.budget}, indent=1))
    return marks


def add_marks(out: Path, by_content: Mapping[str, Marks]) -> None:
    for content, newer in by_content.items():
        change_marks(out, content, partial(Marks.overridden_by, newer=newer))


def marked_contents(out: Path) -> set[str]:
    return {path.stem for path in (out / MARKS_FOLDER).glob("*.json") if _CONTENT.fullmatch(path.stem)}


def _path(out: Path, content: str) -> Path:
    if not _CONTENT.fullmatch(content):
        raise VidsumError(f"{content!r} is not the hash of a video")
    return out / MARKS_FOLDER / f"{content}.json"
