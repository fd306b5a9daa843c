import numpy as np
import pytest
from PIL import Image

from tests.support.scenes import room, write_scene
from vidsum_core import VidsumError
from vidsum_core.analysis.views import as_views
from vidsum_core.finding.example import example_picture
from vidsum_core.finding.pictures import PictureIndex


def views(vectors):
    starts = 4.0 * np.arange(len(vectors))
    return as_views(np.column_stack([starts, starts + 4, starts + 1]), np.array(vectors))


def test_neighbouring_hits_merge_but_never_across_videos(tmp_path):
    cosines = {"a": [0, 0.5, 0.88, 0.9, 0.6, 0, 0.7], "b": [0.72, 0.1]}
    index = PictureIndex.write(
        tmp_path, [(name, views([(c, 1) for c in own])) for name, own in cosines.items()]
    )
    runs = index.best_runs(np.array([1, 0], np.float32), least=0.3, margin=0.05)
    assert [(run.content, run.start_seconds, run.end_seconds, run.still_seconds) for run in runs] == [
        ("a", 8, 16, 13),
        ("b", 0, 4, 1),
        ("a", 24, 28, 25),
    ]


def test_an_index_that_grew_gives_every_view_in_the_order_of_the_exact_products(tmp_path):
    vectors = np.random.default_rng(0).normal(0, 1 / 8, (2300, 64)).astype(np.float32)
    videos = [(str(n), views([vector])) for n, vector in enumerate(vectors)]
    PictureIndex.write(tmp_path, videos[100:], PictureIndex.write(tmp_path, videos[:100]))
    runs = list(PictureIndex.read(tmp_path).best_runs(vectors[2299], -9, 0))
    cosines = [run.cosine for run in runs]
    assert len(runs) == 2300 and cosines == sorted(cosines, reverse=True)
    assert cosines == pytest.approx(vectors[[int(run.content) for run in runs]] @ vectors[2299], abs=0.01)
    (tmp_path / "vectors.bin").write_bytes(b"cut off")
    assert PictureIndex.read(tmp_path) is None


def test_an_example_is_a_picture_or_a_time_in_a_video(tmp_path):
    video = write_scene(tmp_path / "me@home.mp4", lambda seconds: room(int(seconds) // 3), 9)
    for time, number in {"": 1, "@0": 0, "@2.95": 0, "@3": 1, "@0:08.9": 2, "@0:00:07": 2}.items():
        assert np.abs(np.asarray(example_picture(f"{video}{time}")) - room(number)).mean() < 5
    turned = Image.Exif()
    turned[274] = 6
    Image.new("RGB", (40, 20)).save(tmp_path / "phone.jpg", exif=turned)
    assert example_picture(str(tmp_path / "phone.jpg")).size == (20, 40)
    (tmp_path / "notes.txt").write_text("no picture")
    for like, message in {
        f"{video}@1:00": "ends before 1:00",
        f"{video}@soon": "there is no file",
        f"{tmp_path}/notes.txt": "neither a picture nor a video",
    }.items():
        with pytest.raises(VidsumError, match=message):
            example_picture(like)
