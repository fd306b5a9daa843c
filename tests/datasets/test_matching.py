import pytest

from vidsum_core.archive.discovery import find_videos
from vidsum_core.archive.matching import VideoIndex
from vidsum_core.base.errors import VidsumError


@pytest.fixture
def index(tmp_path):
    for name in ("archive/trips/Café.mov", "archive/a/1.mp4", "archive/b/1.mp4", "elsewhere/a/1.mp4"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return VideoIndex(find_videos([tmp_path / "archive"]))


@pytest.mark.parametrize(
    "name",
    [
        "trips/Café.mov",
        "Café",
        "cafe\u0301.MOV",
        r".\trips\Café.mov",
        r"D:\old\trips\Café.mov",
        "archive/trips/Café",
    ],
)
def test_spellings_find_the_video(index, name):
    assert index.find(name).name == "trips/Café.mov"


def test_a_name_is_never_guessed(index, tmp_path):
    assert index.find(str(tmp_path / "archive/b/1.mp4")).name == "b/1.mp4"
    for name, message in (
        ("1.mp4", "could be .*a/1.mp4 or .*b/1.mp4"),
        (str(tmp_path / "elsewhere/a/1.mp4"), "the archive has no video"),
        ("other/Café.mov", "the archive has no video"),
        ("trips/Cafe.mov", "did you mean 'trips/Café.mov'"),
    ):
        with pytest.raises(VidsumError, match=message):
            index.find(name)


def test_a_deleted_videos_labels_go_to_no_other_of_its_name(tmp_path):
    for name in ("archive/IMG_1.mp4", "archive/2020/IMG_2.mp4", "other/IMG_3.mp4"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    deleted = [
        "2019/IMG_1.mp4",
        f"{tmp_path}/archive/2019/IMG_1.mp4",
        f"{tmp_path}/other/IMG_1.mp4",
        "/old/2019/IMG_1.mp4",
        "/older/2020/IMG_1.mp4",
    ]
    index = VideoIndex(
        find_videos([tmp_path / "archive"]), [*deleted, "/old/IMG_1.mp4", "/old/2020/IMG_2.mp4"]
    )
    assert index.find("/old/IMG_1.mp4").name == "IMG_1.mp4"
    for name in deleted:
        with pytest.raises(VidsumError, match="the archive has no video"):
            index.find(name)
