import os
import shutil
import time

import pytest

from vidsum_core.media.source import SourceFile
from vidsum_core.store.store import Store
from vidsum_core.store.upkeep import prunable_files


@pytest.fixture
def drive(tmp_path):
    """Two files that the store has features of."""
    (tmp_path / "store/features/space").mkdir(parents=True)
    (tmp_path / "drive").mkdir()
    for name in ("a.mp4", os.fsdecode(b"\xe9.mp4")):
        (tmp_path / "drive" / name).write_bytes(os.fsencode(name))
        file = SourceFile.of(tmp_path / "drive" / name)
        content = Store(tmp_path / "store").content_of(file, file.stamp())
        (tmp_path / f"store/features/space/{content}.parquet").touch()
    time.sleep(0.02)  # file times move in ticks
    return tmp_path / "drive"


def pruned(drive):
    return sum(path.suffix == ".parquet" for path in prunable_files(drive.with_name("store"), None))


def test_an_unmounted_drive_is_not_deleted_videos(drive):
    shutil.rmtree(drive)
    drive.mkdir()
    assert pruned(drive) == 0
    (drive / "NOT MOUNTED").touch()
    os.utime(drive, (0, 0))
    assert pruned(drive) == 0


@pytest.mark.parametrize("index", [0, 1])
@pytest.mark.parametrize(
    ("change", "count"),
    [
        (lambda path: path.write_bytes(b"12345"), 1),
        (lambda path: path.unlink(), 1),
        (lambda path: path.touch(), 0),
        (lambda path: path.rename(path.with_name("renamed.mp4")), 0),
        (lambda path: os.renames(path, path.with_name("sorted") / "a.mp4"), 0),
    ],
    ids=["edited at the same size", "deleted", "touched", "renamed", "moved"],
)
def test_an_analysis_goes_only_with_its_content(drive, index, change, count):
    change(sorted(drive.iterdir())[index])
    assert pruned(drive) == count
