"""What the service does by itself. Each kind has a YAML file of `cron`, `timezone` and its flow's parameters."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml
from prefect.client.schemas.schedules import CronSchedule
from pydantic import ValidationError

from vidsum.flows.deployable import with_paths
from vidsum.flows.summarize import SummarizeParameters
from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.base.machine import vidsum_home
from vidsum_core.training.recipes import settings_for
from vidsum_core.training.run_options import RetrainOptions

FORMAT_VERSION = 1
Kind = Literal["summarize", "retrain"]


@dataclass(frozen=True)
class Schedule:
    kind: Kind
    file: Path
    cron: str
    timezone: str
    parameters: dict[str, Any]  # with absolute paths


def default_schedule_file(kind: Kind) -> Path:
    return vidsum_home() / f"{kind}.yaml"


def read_schedules(summarize: Path | None, retrain: Path | None) -> list[Schedule]:
    return list(filter(None, [read_schedule(summarize, "summarize"), read_schedule(retrain, "retrain")]))


def read_schedule(file: Path | None, kind: Kind) -> Schedule | None:
    """From that file, or else from the one under VIDSUM_HOME if there is one."""
    if file is None and not default_schedule_file(kind).exists():
        return None
    file = (file or default_schedule_file(kind)).expanduser().absolute()
    try:
        return _schedule_in(file, kind)
    except VidsumError as error:
        raise VidsumError(f"{file}: {error}") from None
    except OSError as error:
        raise VidsumError(f"cannot read {file}: {error.strerror}") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f" line {mark.line + 1}" if mark else ""
        raise VidsumError(
            f'{file}{line} is not YAML: indent with spaces, and quote the schedule, as in cron: "0 3 * * *"'
        ) from None


def _schedule_in(file: Path, kind: Kind) -> Schedule:
    content = yaml.safe_load(file.read_bytes())
    # Spelt as the flags or as the parameters. An empty value is none.
    fields = {
        str(key).lower().replace("-", "_"): value
        for key, value in (content.items() if isinstance(content, dict) else ())
        if value is not None
    }
    check_format_version(fields.pop("format_version", FORMAT_VERSION), FORMAT_VERSION, "it")
    if "cron" not in fields:
        raise VidsumError(f'say when to {kind}, as in cron: "0 3 * * *"')
    cron, timezone = str(fields.pop("cron")), str(fields.pop("timezone", "UTC"))
    try:
        CronSchedule(cron=cron, timezone=timezone)
    except ValidationError as error:
        if error.errors()[0]["loc"][0] == "timezone":
            raise VidsumError(f"timezone {timezone!r} must be a name such as UTC or Europe/Rome") from None
        raise VidsumError(
            f'cron {cron!r} must give minute, hour, day, month and weekday, such as "0 3 * * *"'
        ) from None
    return Schedule(kind, file, cron, timezone, _parameters(fields, kind, file.parent))


def _parameters(fields: dict[str, Any], kind: Kind, folder: Path) -> dict[str, Any]:
    """Checked now, and not at three in the morning. Relative paths start at `folder`."""

    def absolute(name: str, path: str) -> str:
        return path if (kind, name) == ("retrain", "model") else str(folder / path)  # that is a kind of model

    options = (RetrainOptions if kind == "retrain" else SummarizeParameters).checked(
        **with_paths(fields, absolute)
    )
    if isinstance(options, RetrainOptions):
        settings_for(options.training())
    return options.model_dump(mode="json", exclude_unset=True)
