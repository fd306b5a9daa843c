"""What a flow needs when it runs as a deployment."""

from collections.abc import Callable
from functools import wraps
from logging import LogRecord
from pathlib import Path
from typing import Any, TypeVar

from prefect import get_run_logger
from prefect.client.schemas.objects import State
from prefect.exceptions import FailedRun
from prefect.logging import get_logger
from prefect.runtime import deployment
from prefect.states import Failed
from pydantic import model_validator

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.options import Options
from vidsum_core.base.urls import is_url
from vidsum_core.evaluation.options import DRAWN_SPLITS
from vidsum_core.scoring.choice import MODEL_WORDS, meaning_of

ResultT = TypeVar("ResultT")

_PATHS = ("source", "out", "store", "weights", "dataset", "other", "scores", "labels", "marks")
_PATHS_OR_WORDS = {"model": MODEL_WORDS, "splits": DRAWN_SPLITS}


def with_paths(values: dict[str, Any], change: Callable[[str, str], str]) -> dict[str, Any]:
    """The parameters, with `change(name, path)` in the place of each relative path."""

    def changed(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [changed(name, item) for item in value]
        if not isinstance(value, str | Path):
            return value
        text = str(value)
        is_word = meaning_of(text) != "folder" if name == "model" else text in _PATHS_OR_WORDS.get(name, ())
        if is_word or is_url(text):
            return text
        path = Path(text).expanduser()
        return str(path) if path.is_absolute() else change(name, text)

    names = {*_PATHS, *_PATHS_OR_WORDS}
    return {name: changed(name, value) if name in names else value for name, value in values.items()}


def described(name: str, description: str | None) -> str:
    """A setting's help, for the UI's form."""
    return f"{description}{' Paths must be absolute.' * (name in _PATHS or name in _PATHS_OR_WORDS)}"


class Deployable(Options):
    @model_validator(mode="before")
    @classmethod
    def _absolute_paths(cls, values: dict[str, Any]) -> dict[str, Any]:
        if not deployment.id:
            return values
        return with_paths({name: _as_typed(value) for name, value in values.items()}, _refuse)


def refusing_plainly(function: Callable[..., ResultT]) -> Callable[..., ResultT | State[Any]]:
    """In a deployment, a `VidsumError` ends the run with its sentence and no traceback. Goes under @flow."""

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> ResultT | State[Any]:
        if not deployment.id:
            return function(*args, **kwargs)
        get_logger("prefect.flow_runs").addFilter(_is_news)
        try:
            return function(*args, **kwargs)
        except VidsumError as error:
            get_run_logger().error("%s", error)
            return Failed(message=str(error))

    return run


def _is_news(record: LogRecord) -> bool:
    """Prefect raises a failed state again when the run is over, and logs that as an unexpected exception."""
    return not (record.exc_info and isinstance(record.exc_info[1], FailedRun))


def _as_typed(value: Any) -> Any:
    """The UI's text boxes keep the line break of a paste, or of the Enter key."""
    if isinstance(value, list):
        return [_as_typed(item) for item in value]
    return value.strip("\r\n") if isinstance(value, str) else value


def _refuse(name: str, path: str) -> str:
    words = f", or one of {', '.join(_PATHS_OR_WORDS[name])}" if name in _PATHS_OR_WORDS else ""
    raise ValueError(
        f"{name} {path!r} must be an absolute path{words}: a deployment runs in a temporary folder"
    )
