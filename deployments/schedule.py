"""The one place where retraining is scheduled: a YAML file of `cron`, `timezone` and retrain's parameters."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from prefect.client.schemas.schedules import CronSchedule
from pydantic import ValidationError

from vidsum.flows.deployable import with_paths
from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.base.machine import vidsum_home
from vidsum_core.training.recipes import settings_for
from vidsum_core.training.run_options import RetrainOptions

FORMAT_VERSION = 1


@dataclass(frozen=True)
class RetrainSchedule:
    file: Path
    cron: str
    timezone: str
    parameters: dict[str, Any]  # with absolute paths


def default_schedule_file() -> Path:
    return vidsum_home() / "retrain.yaml"


def read_schedule(file: Path | None) -> RetrainSchedule | None:
    """From that file, or else from the one under VIDSUM_HOME if there is one."""
    if file is None and not default_schedule_file().exists():
        return None
    file = (file or default_schedule_file()).expanduser().absolute()
    try:
        return _schedule_in(file)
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


def _schedule_in(file: Path) -> RetrainSchedule:
    content = yaml.safe_load(file.read_bytes())
    # Spelt as the flags or as the parameters. An empty value is none.
    fields = {
        str(key).lower().replace("-", "_"): value
        for key, value in (content.items() if isinstance(content, dict) else ())
        if value is not None
    }
    check_format_version(fields.pop("format_version", FORMAT_VERSION), FORMAT_VERSION, "it")
    if "cron" not in fields:
        raise VidsumError('say when to retrain, as in cron: "0 3 * * *"')
    cron, timezone = str(fields.pop("cron")), str(fields.pop("timezone", "UTC"))
    try:
        CronSchedule(cron=cron, timezone=timezone)
    except ValidationError as error:
        if error.errors()[0]["loc"][0] == "timezone":
            raise VidsumError(f"timezone {timezone!r} must be a name such as UTC or Europe/Rome") from None
        raise VidsumError(
            f'cron {cron!r} must give minute, hour, day, month and weekday, such as "0 3 * * *"'
        ) from None
    beside_file = with_paths(fields, lambda name, path: path if name == "model" else str(file.parent / path))
    options = RetrainOptions.checked(**beside_file)
    settings_for(options.training())
    return RetrainSchedule(file, cron, timezone, options.model_dump(mode="json", exclude_unset=True))
