"""The figures that every evaluation reports. Light to import."""

import math
from typing import NamedTuple


class Figures(NamedTuple):
    """NaN where the annotations cannot give the figure. F-scores are in percent."""

    f_score_max: float
    f_score_mean: float
    kendall_tau: float
    spearman_rho: float
    gain: float  # of vidsum's own selection: 0 for a random choice, 1 for the best-rated 15%


UNKNOWN = Figures(*[math.nan] * len(Figures._fields))
BASELINES = "salience", "random", "human"  # shown beside every model

TITLES = dict(zip(Figures._fields, ("F (best)", "F (mean)", "tau", "rho", "gain"), strict=True))

_FORMATS = {"f_score_max": "z.1f", "f_score_mean": "z.1f", "gain": "z.2f"}


def shown(figure: str, value: float) -> str:
    """With as many digits as papers give."""
    return "n/a" if math.isnan(value) else format(value, _FORMATS.get(figure, "z.3f"))
