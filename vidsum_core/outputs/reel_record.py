"""What the output folder knows of each reel. That, and its unfinished files, lie in a hidden folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, JsonValue

from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.base.heartbeat import locked
from vidsum_core.outputs.ledger import Ledger
from vidsum_core.outputs.record import LOCK_NAME, sweep

FORMAT_VERSION = 1
REELS_FOLDER = ".vidsum-reels"
_RECORD_NAME = "record.json"
_BUDGET_NAME = "edits/budget.json"  # a folder down, where no run sweeps


class ReelRecord(Ledger):
    format_version: int = FORMAT_VERSION
    name: str
    # The `ReelOptions` of its last run, but for `out`, and without credentials.
    settings: dict[str, JsonValue] = Field(default_factory=dict)
    render_key: str | None = None  # what shaped the film
    inputs_key: str | None = None  # of all that shaped the choice. Set last, once every file is in place

    @classmethod
    def read(cls, out: Path, name: str) -> Self:
        try:
            record = cls.model_validate_json((out / REELS_FOLDER / name / _RECORD_NAME).read_bytes())
        except (OSError, ValueError):
            return cls(name=name)
        check_format_version(record.format_version, FORMAT_VERSION, f"the reel {name}")
        return record

    @classmethod
    @contextmanager
    def held(cls, out: Path, name: str) -> Iterator[Self]:
        """For one writer at a time."""
        with locked(out / REELS_FOLDER / name / LOCK_NAME):
            sweep(out / REELS_FOLDER / name)
            yield cls.read(out, name)

    def workshop(self, out: Path) -> Path:
        """A run of summaries sweeps the top of the output folder, and would take a film that is under way."""
        return out / REELS_FOLDER / self.name

    def write(self, folder: Path) -> None:
        write_atomically(self.workshop(folder) / _RECORD_NAME, self.model_dump_json())


class OwnBudget(BaseModel, frozen=True):
    """Set in `vidsum open`. It is not in the record, which a run holds for as long as it encodes."""

    format_version: int = FORMAT_VERSION
    budget: str
    in_place_of: str  # the run's

    @classmethod
    def read(cls, out: Path, name: str) -> Self | None:
        path = out / REELS_FOLDER / name / _BUDGET_NAME
        try:
            own = cls.model_validate_json(path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None
        except ValueError:
            raise VidsumError(f"the budget in {path} is damaged: delete that file") from None
        check_format_version(own.format_version, FORMAT_VERSION, path)
        return own

    @classmethod
    def put(cls, out: Path, name: str, own: Self | None) -> None:
        path = out / REELS_FOLDER / name / _BUDGET_NAME
        if own:
            write_atomically(path, own.model_dump_json())
        else:
            path.unlink(missing_ok=True)


def reel_names(out: Path) -> list[str]:
    return sorted(path.parent.name for path in (out / REELS_FOLDER).glob(f"*/{_RECORD_NAME}"))


def is_reel_file(name: str, reels: list[str]) -> bool:
    """Also one that was set aside."""
    return any(re.fullmatch(rf"((edited|earlier)-(\d+-)?)?{re.escape(reel)}\.\w+", name) for reel in reels)
