import shutil
import signal
import warnings

import pytest

import vidsum_core
from tests.outputs.pages.conftest import browser, complaints  # noqa: F401
from tests.support.clips import Clip, write_clip


@pytest.fixture(scope="session")
def summarized(tmp_path_factory):
    """12 s whose frames carry their numbers, and its summary at settings that are not the defaults."""
    root = tmp_path_factory.mktemp("edited")
    write_clip(root / "rome.mp4", Clip(seconds=12))
    with warnings.catch_warnings(action="ignore"):
        vidsum_core.summarize(root / "rome.mp4", "25%", out=root / "out", store=root / "store", exports="csv")
    return root


@pytest.fixture(scope="session")
def two_videos(summarized):
    """Of 4 s each, whose frames are numbered from 0 and from 1000."""
    (summarized / "two").mkdir()
    for name, first in [("a.mp4", 0), ("b.mp4", 1000)]:
        write_clip(summarized / "two" / name, Clip(seconds=4, first_number=first, seed=first, sound=None))
    return summarized / "two"


@pytest.fixture
def out(summarized, tmp_path):
    return shutil.copytree(summarized / "out", tmp_path / "out")


@pytest.fixture
def start_server(commands):
    """Returns the address, and a function that stops it with Ctrl-C."""

    def start(folder):
        process = commands.start("vidsum", "open", folder, "--no-browser")
        assert process.stdout.readline().startswith("Editing"), process.stderr.read()

        def stop():
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=30)[1], process.returncode) == ("", 0)

        return process.stdout.readline().strip(), stop

    return start
