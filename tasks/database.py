"""MLflow's databases. vidsum creates and upgrades its own, and leaves the schema of a user's alone."""

import shutil
import sqlite3
from contextlib import closing
from functools import cache
from importlib.resources import files
from pathlib import Path

import mlflow
import sqlalchemy
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from mlflow.db import upgrade

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.heartbeat import locked
from vidsum_core.base.urls import without_credentials

_BUSY_SECONDS = 60


def prepare_own_database(database: Path) -> None:
    """Safely against a second process, and against a kill, which leaves tables that MLflow cannot finish."""
    uri, unfinished = f"sqlite:///{database}", database.with_name("being-created")
    with locked(database.with_name("database.lock")):
        if unfinished.exists() or not database.exists():
            unfinished.touch()
            for half_made in database.parent.glob(database.name + "*"):
                half_made.unlink()
            mlflow.MlflowClient(uri, uri)
            unfinished.unlink()
        elif _is_outdated(uri):
            _migrate(database)


def check_users_database(uri: str, wait_seconds: int) -> None:
    """MLflow's client would migrate it in place, and so lock out the owner's older MLflow."""
    waiting = {"connect_timeout": wait_seconds} if uri.startswith(("postgresql", "mysql")) else {}
    url = sqlalchemy.make_url(uri)
    if url.get_backend_name() == "sqlite" and not Path(url.database or "").is_file():
        return  # MLflow makes it, and its folder
    if _is_outdated(uri, **waiting):
        raise VidsumError(
            f"the database at {without_credentials(uri)} is of an MLflow older than {mlflow.__version__}, and vidsum "
            "migrates only its own: back it up and run `mlflow db upgrade` on it, or go through its MLflow server"
        )


def _is_outdated(uri: str, **connect_args: int) -> bool:
    engine = sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool, connect_args=connect_args)
    with engine.connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
    if revision is None:  # it is empty
        return False
    if revision not in _revisions():
        raise VidsumError(
            f"the database at {without_credentials(uri)} is of an MLflow newer than {mlflow.__version__}: "
            "upgrade MLflow"
        )
    return revision != _revisions()[0]


@cache
def _revisions() -> list[str]:
    """Those that this MLflow knows, newest first."""
    scripts = ScriptDirectory(str(files("mlflow") / "store" / "db_migrations"))
    return [script.revision for script in scripts.walk_revisions()]


def _migrate(database: Path) -> None:
    """MLflow's migrations are no transaction, so they run on a copy, which one transaction then writes back."""
    backup = database.with_name(f"backup-before-mlflow-{mlflow.__version__}.db")
    copy = database.with_name("being-migrated.db")
    for left_by_a_kill in database.parent.glob(copy.name + "*"):
        left_by_a_kill.unlink()
    try:
        with closing(sqlite3.connect(database, _BUSY_SECONDS)) as live:
            # Held until the close, so that nothing is written meanwhile by a server of the older MLflow.
            live.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            with closing(sqlite3.connect(copy)) as target:
                live.backup(target)
            shutil.copyfile(copy, backup)
            upgrade.main([f"sqlite:///{copy}"], standalone_mode=False)
            with closing(sqlite3.connect(copy)) as migrated:
                migrated.backup(live)
    except Exception as error:  # a migration is a script, and may raise anything
        reason = str(error).partition("\n")[0]
        raise VidsumError(
            f"cannot migrate {database} to MLflow {mlflow.__version__} ({reason}): it is unchanged, "
            "and the MLflow that you had before still reads it"
        ) from None
    finally:
        copy.unlink(missing_ok=True)
