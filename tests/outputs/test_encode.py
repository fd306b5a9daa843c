from tests.support.clips import Clip, number_in, read_back, time_in, write_clip
from vidsum_core.analysis.tracks import tracks_of
from vidsum_core.editing.choose import footage_of
from vidsum_core.editing.edit import Edit, Part
from vidsum_core.outputs.encode import encode_edit
from vidsum_core.settings import FeatureOptions


def test_an_edit_plays_its_parts_in_its_own_order_from_any_source(tmp_path):
    clips = {"loud": Clip(), "silent": Clip(size=(96, 48), first_number=1000, sound=None)}
    loud, silent = (
        footage_of(tracks_of(write_clip(tmp_path / f"{name}.mp4", clip), FeatureOptions()))
        for name, clip in clips.items()
    )
    edit = Edit((Part(silent, 1, 2, 1), Part(loud, 4, 5, 1), Part(loud, 0, 1, 1)))
    encode_edit(edit, tmp_path / "film.mp4", threads=2)
    frames, (samples, rate, _) = read_back(tmp_path / "film.mp4")
    assert [number_in(pixels) for _, pixels in frames] == [*range(1025, 1050), *range(100, 125), *range(25)]
    heard = [time_in(samples[round(middle * rate) :][:4000], rate) for middle in (0.46, 1.46, 2.46)]
    assert heard[0] is None and [round(seconds, 1) for seconds in heard[1:]] == [4.5, 0.5]
