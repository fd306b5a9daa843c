"""Files appear whole or not at all."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Hidden, and without the real suffix, so that no reader's glob takes one for a result.
UNFINISHED_PATTERN = ".vidsum-*.part"


@contextmanager
def unfinished_path(folder: Path) -> Iterator[Path]:
    """Yield a path to write to. Unless the block renames it, it is deleted."""
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = folder / UNFINISHED_PATTERN.replace("*", secrets.token_hex(8))
    try:
        yield unfinished
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write to, and rename it to `target` if the block succeeds."""
    with unfinished_path(target.parent) as unfinished:
        yield unfinished
        unfinished.replace(target)


def write_atomically(target: Path, content: str | bytes) -> None:
    with atomic_path(target) as unfinished:
        unfinished.write_bytes(content.encode() if isinstance(content, str) else content)
