"""The wheel, in environments of its own, with the newest and the oldest libraries that pyproject.toml allows."""

import shutil
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HOME

from tests.datasets.made import field_file
from tests.flows.runs import videos_in
from tests.support.commands import Commands, under_prefect

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parent.parent


def run(*words, **options):
    done = Commands().run(*words, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run("uv", "build", "--out-dir", folder, ROOT)  # by way of the sdist, so nothing stale in build/ gets in
    return next(folder.glob("*.whl"))


@pytest.fixture(params=["highest", "lowest-direct"])
def installed(request, wheel, tmp_path):
    """The folder of the environment's commands."""
    environment = tmp_path / "environment"
    run("uv", "venv", "--python", sys.executable, environment)
    # Read from pyproject.toml, since to uv a wheel's dependencies are not direct ones.
    libraries = "--requirements", ROOT / "pyproject.toml", "--extra", "remote", "--resolution", request.param
    run("uv", "pip", "install", "--python", environment, "--only-binary", ":all:", *libraries)
    run("uv", "pip", "install", "--python", environment, "--no-deps", wheel)
    yield environment / "bin"
    shutil.rmtree(environment)


def test_a_folder_a_training_and_a_registry_lookup(installed, tmp_path, home):
    def vidsum(*words):
        # With an empty cache, so that this environment's torch and ONNX export the backbone.
        cache = {"XDG_CACHE_HOME": tmp_path / "cache", "HF_HOME": HF_HOME}
        return run(installed / "vidsum", *words, cwd=tmp_path, env=cache | under_prefect(tmp_path))

    videos_in(tmp_path / "videos", 2)
    assert "2 done, 0 reused, 0 failed" in vidsum("summarize", "videos", "--out", "out")
    assert len(list(tmp_path.glob("out/*/summary.mp4"))) == 2
    assert list(tmp_path.glob("cache/vidsum/backbone-*.onnx")), "it fell back to torch, which is slower"
    dataset = field_file(tmp_path / "made.h5", 6)
    assert "Registered models:/vidsum/1" in vidsum("train", dataset, "--model", "adsum-m", "--epochs", 1)
    assert "models:/vidsum/1" in vidsum("evaluate", dataset, "--model", "models:/vidsum/latest")
