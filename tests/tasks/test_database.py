"""Databases that an older MLflow really wrote."""

import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support.commands import Commands, wait_until
from vidsum.tasks.tracking import connected
from vidsum_core.base.errors import VidsumError

pytestmark = pytest.mark.slow

FILL = """
import sys
from mlflow import MlflowClient

client = MlflowClient(sys.argv[1], sys.argv[1])
run_id = client.create_run(client.create_experiment("kept")).info.run_id
client.log_metric(run_id, "tau", 0.25)
client.create_registered_model("kept")
client.create_model_version("kept", "file:///models/kept", run_id)
client.set_registered_model_alias("kept", "champion", "1")
"""
CONNECT = "from vidsum.tasks.tracking import connected\nwith connected(): pass"


@pytest.fixture(scope="module")
def older(tmp_path_factory):
    database = tmp_path_factory.mktemp("older") / "mlflow.db"
    packages = "mlflow-skinny==3.4.0,sqlalchemy<2.1,alembic,numpy,pandas"
    python = (
        "uv",
        "run",
        "--no-project",
        "--isolated",
        "--python",
        sys.executable,
        "--with",
        packages,
        "python",
    )
    done = Commands().run(*python, "-c", FILL, f"sqlite:///{database}", cwd=database.parent)
    assert done.returncode == 0, done.stderr
    return database


@pytest.fixture
def own(older, home):
    (home / "mlflow").mkdir(parents=True)
    shutil.copy(older, home / "mlflow")
    return home / "mlflow" / "mlflow.db"


def content(database):
    with closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())


def assert_migrated(own, older):
    with connected() as client:
        champion = client.get_model_version_by_alias("kept", "champion")
        assert client.get_run(champion.run_id).data.metrics == {"tau": 0.25}
        client.create_run(client.get_experiment_by_name("kept").experiment_id)
    [backup] = own.parent.glob("backup-*")
    assert content(backup) == content(older) != content(own)
    assert not list(own.parent.glob("being-*"))


def test_two_processes_migrate_it_once(own, older, commands):
    both = [commands.start(sys.executable, "-c", CONNECT) for _ in range(2)]
    assert [(process.communicate()[1], process.returncode) for process in both] == [("", 0)] * 2
    assert_migrated(own, older)


def test_a_kill_during_the_migration_loses_nothing(own, older, commands):
    process = commands.start(sys.executable, "-c", CONNECT)
    copy = own.with_name("being-migrated.db")
    wait_until(lambda: copy.exists() and copy.stat().st_size > older.stat().st_size, pause_seconds=0.001)
    process.kill()
    process.communicate()
    assert content(own) == content(older)
    assert_migrated(own, older)


def test_a_migration_that_fails_changes_nothing(own):
    with closing(sqlite3.connect(own)) as connection:
        connection.execute("drop table trace_info")
    before = content(own)
    with pytest.raises(VidsumError, match=r"cannot migrate .* it is unchanged"), connected():
        pass
    assert content(own) == before


def test_a_users_own_is_never_migrated(older, tmp_path, home, monkeypatch):
    users = shutil.copy(older, tmp_path / "team.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{users}")
    with pytest.raises(VidsumError, match="back it up and run `mlflow db upgrade`"), connected():
        pass
    assert users.read_bytes() == older.read_bytes()


def test_one_of_a_newer_mlflow_is_refused(own):
    with closing(sqlite3.connect(own)) as connection, connection:
        connection.execute("update alembic_version set version_num = 'yet-to-come'")
    with pytest.raises(VidsumError, match=r"newer than .*: upgrade MLflow"), connected():
        pass
