"""The connection to MLflow: the user's own, or a SQLite store under VIDSUM_HOME. Light to import."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vidsum_core.base.errors import VidsumError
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
    return _users_uri() or _own_uri()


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

    from vidsum.tasks.database import prepare_own_database

    uri = tracking_uri()
    try:
        if _users_uri():
            _check_users(uri)
        else:
            prepare_own_database(_database())
        yield MlflowClient(uri, uri)
    except (MlflowException, RequestException, SQLAlchemyError) as error:
        reason = without_credentials(str(error)).partition("\n")[0][:_LONGEST_REASON]
        raise VidsumError(f"MLflow at {without_credentials(uri)} failed: {reason}") from None


def _users_uri() -> str | None:
    """`mlflow.set_tracking_uri(tracking_uri())` puts vidsum's own into the variable."""
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    return None if uri == _own_uri() else uri


def _own_uri() -> str:
    return f"sqlite:///{_database()}"


def _database() -> Path:
    return mlflow_folder() / "mlflow.db"


def _check_users(uri: str) -> None:
    """Once and briefly, since MLflow itself would keep trying for minutes."""
    import requests
    from sqlalchemy.exc import SQLAlchemyError

    from vidsum.tasks.database import check_users_database

    try:
        if uri.startswith(("http:", "https:")):
            # Any answer will do. Certificates and logins are for MLflow, which has settings for them.
            with suppress(requests.exceptions.SSLError):
                requests.get(f"{without_credentials(uri).rstrip('/')}/health", timeout=_ANSWER_SECONDS)
        elif uri.startswith(("postgresql", "mysql", "mssql", "sqlite")):
            check_users_database(uri, _ANSWER_SECONDS)
    except ImportError as error:
        raise VidsumError(f"MLFLOW_TRACKING_URI needs the database driver {error.name}: install it") from None
    except (requests.RequestException, SQLAlchemyError, ValueError):
        raise VidsumError(
            f"cannot reach MLflow at {without_credentials(uri)}: "
            "start that server, or unset MLFLOW_TRACKING_URI to use the local registry"
        ) from None
