import math
from itertools import pairwise

import numpy as np
import pytest

from vidsum_core.base.errors import VidsumError
from vidsum_core.editing.marks import NO_MARKS, Mark


@pytest.mark.parametrize("seed", range(20))
def test_each_second_has_the_verdict_that_it_was_given_last(seed):
    random, marks, expected = np.random.default_rng(seed), NO_MARKS, [None] * 30
    for _ in range(12):
        start, end = sorted(random.choice(31, 2, replace=False))
        verdict = ("keep", "drop", None)[random.integers(3)]
        marks, expected[start:end] = marks.marked(start, end, verdict), [verdict] * (end - start)
    edges = [index for index in range(31) if index in (0, 30) or expected[index] != expected[index - 1]]
    runs = [Mark(start, end, expected[start]) for start, end in pairwise(edges)]
    assert list(marks.ranges) == [run for run in runs if run.verdict]


@pytest.mark.parametrize(("start", "end"), [(-1, 2), (2, 2), (3, 2), (0, math.inf), (math.nan, 1)])
def test_a_range_that_is_none_is_refused(start, end):
    with pytest.raises(VidsumError, match="must start at 0 or later"):
        NO_MARKS.keep(start, end)
