import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.commands import Commands, under_prefect

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Tests run side by side, so each keeps to one core.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def _no_outside_state(tmp_path_factory):
    """No test, and no fixture of any scope, reaches the developer's own servers or data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIDSUM_HOME", str(tmp_path_factory.mktemp("shared-home")))
        patch.setenv("PREFECT_HOME", str(tmp_path_factory.mktemp("prefect-home")))
        patch.delenv("PREFECT_API_URL", raising=False)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        yield


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty VIDSUM_HOME for this test alone."""
    monkeypatch.setenv("VIDSUM_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def as_if_hd(monkeypatch):
    """Small test clips are sampled and copied as large ones are."""
    monkeypatch.setattr("vidsum_core.media.info.LIGHT_PIXELS_A_SECOND", 0)


@pytest.fixture(params=["children", "dask"])
def either_workers(request, tmp_path):
    """The environment for each kind of worker that the command has."""
    return under_prefect(tmp_path) if request.param == "dask" else {}


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("VIDSUM_TEST_DATA")
    if not folder:
        pytest.skip("VIDSUM_TEST_DATA does not name the folder of public videos and annotations")
    return Path(folder).absolute()


@pytest.fixture
def commands():
    """Runs real commands, and ends whatever they leave running."""
    started = Commands()
    yield started
    started.kill_all()
