"""The connection to MLflow: the user's own, or a SQLite store under VIDSUM_HOME. Light to import."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.machine import vidsum_home
from vidsum_core.base.urls import without_credentials

if TYPE_CHECKING:
    from mlflow import MlflowClient

_ANSWER_SECONDS = 5
_LONGEST_REASON = 300
_SETTINGS = {
    "MLFLOW_CONFIGURE_LOGGING": "false",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",  # MLflow's own seven take four minutes
}


def mlflow_folder() -> Path:
    return vidsum_home() / "mlflow"


def tracking_uri() -> str:
    return _users_uri() or f"sqlite:///{_database()}"


def is_server() -> bool:
    """False for a database that MLflow opens directly, which has no UI and no place for artifacts."""
    return tracking_uri().startswith(("http:", "https:", "databricks"))


def artifact_root() -> str:
    """For a store that is no server. MLflow's default is ./mlruns, and a deployment's folder is temporary."""
    return (mlflow_folder() / "artifacts").as_uri()


def registry_exists() -> bool:
    return bool(_users_uri()) or _database().exists()


@contextmanager
def connected() -> Iterator["MlflowClient"]:
    """A client. Whatever goes wrong with MLflow inside the block becomes one sentence."""
    for name, value in _SETTINGS.items():
        os.environ.setdefault(name, value)
    from mlflow import MlflowClient, MlflowException
    from requests import RequestException
    from sqlalchemy.exc import SQLAlchemyError

    uri = tracking_uri()
    try:
        if _users_uri():
            _check_reachable(uri)
        else:
            _create_database()
        yield MlflowClient(uri, uri)
    except (MlflowException, RequestException, SQLAlchemyError) as error:
        reason = without_credentials(str(error)).partition("\n")[0][:_LONGEST_REASON]
        raise VidsumError(f"MLflow at {without_credentials(uri)} failed: {reason}") from None


def _users_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI")


def _database() -> Path:
    return mlflow_folder() / "mlflow.db"


def _create_database() -> None:
    """Safely against a second process, and against a kill, which leaves tables that MLflow cannot finish."""
    from mlflow import MlflowClient

    unfinished = mlflow_folder() / "being-created"
    with locked(mlflow_folder() / "database.lock"):
        if _database().exists() and not unfinished.exists():
            return
        unfinished.touch()
        for half_made in mlflow_folder().glob(_database().name + "*"):
            half_made.unlink()
        MlflowClient(tracking_uri(), tracking_uri())
        unfinished.unlink()


def _check_reachable(uri: str) -> None:
    """Once and briefly, since MLflow itself would keep trying for minutes."""
    import sqlalchemy
    from mlflow import MlflowException
    from mlflow.utils.credentials import get_default_host_creds
    from mlflow.utils.rest_utils import http_request

    try:
        if uri.startswith(("http:", "https:")):
            host = get_default_host_creds(uri)  # type: ignore[no-untyped-call]
            http_request(host, "/health", "GET", max_retries=0, timeout=_ANSWER_SECONDS)  # type: ignore[no-untyped-call]
        elif uri.startswith(("postgresql", "mysql")):
            waiting = {"connect_timeout": _ANSWER_SECONDS}
            sqlalchemy.create_engine(
                uri, poolclass=sqlalchemy.NullPool, connect_args=waiting
            ).connect().close()
    except ImportError as error:
        raise VidsumError(f"MLFLOW_TRACKING_URI needs the database driver {error.name}: install it") from None
    except (MlflowException, sqlalchemy.exc.SQLAlchemyError, ValueError):
        raise VidsumError(
            f"cannot reach MLflow at {without_credentials(uri)}: "
            "start that server, or unset MLFLOW_TRACKING_URI to use the local registry"
        ) from None
