"""The four figures that every evaluation reports. Light to import."""

import math
from typing import NamedTuple


class Figures(NamedTuple):
    """NaN where the annotations cannot give the figure. F-scores are in percent."""

    f_score_max: float
    f_score_mean: float
    kendall_tau: float
    spearman_rho: float


TITLES = dict(zip(Figures._fields, ("F (best)", "F (mean)", "tau", "rho"), strict=True))


def shown(figure: str, value: float) -> str:
    """With as many digits as papers give."""
    return "n/a" if math.isnan(value) else format(value, "z.1f" if figure.startswith("f_score") else "z.3f")
