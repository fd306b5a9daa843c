import numpy as np
import pytest

from vidsum_core.evaluation.gain import gain, human_gain

RATINGS = np.repeat([1.0, 5, 3, np.nan], [70, 15, 15, 40])


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        (range(70, 85), 1),
        (range(85, 100), 1.1 / 3.1),
        (range(15), -0.9 / 3.1),
        (range(70, 75), 1 / 3),
        (range(100, 140), 0),
    ],
)
def test_gain_by_hand(frames, expected):
    assert gain(np.isin(np.arange(140), frames), RATINGS) == pytest.approx(expected)


def test_an_annotator_is_judged_by_the_others():
    assert human_gain(np.array([RATINGS] * 3)) == pytest.approx(1)
    assert np.isnan(human_gain(RATINGS[None]))
    assert abs(human_gain(np.random.default_rng(0).integers(1, 6, (20, 5000)).astype(float))) < 0.02
