import pytest

from tests.deployments.scenes import write_archive


@pytest.fixture(scope="session")
def videos(tmp_path_factory):
    return write_archive(tmp_path_factory.mktemp("scenes") / "archive")
