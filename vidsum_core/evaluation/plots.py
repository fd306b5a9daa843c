"""Pictures of an evaluation, as PNG. They are drawn without pyplot, so no window or global state is used."""

import io
import warnings

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vidsum_core.evaluation.figures import TITLES, Figures, shown
from vidsum_core.evaluation.results import Evaluation, VideoResult

_BLUE, _ORANGE, _INK, _GREY = "#a9c9ea", "#f08a24", "#1f2933", "#8a94a0"
_MOST_POINTS = 4000


def video_plot(result: VideoResult) -> bytes:
    """The papers' figure: true scores in blue and the chosen shots in orange. The model's are below."""
    video = result.video
    frames = np.arange(0, video.frame_count, max(video.frame_count // _MOST_POINTS, 1))
    minutes = video.duration_seconds > 600
    times = frames / video.frame_rate / (60 if minutes else 1)
    truth = video.per_frame(video.targets)[frames] if video.targets is not None else np.zeros(len(frames))
    figure = Figure(figsize=(10, 3.6))
    figure.subplots_adjust(0.07, 0.13, 0.99, 0.86, hspace=0.15)  # automatic layout would double the time
    above, below = figure.subplots(2, sharex=True, height_ratios=[2.4, 1])
    above.fill_between(times, truth, step="post", color=_BLUE, linewidth=0, label="true scores")
    chosen = result.chosen[frames]
    above.fill_between(times, truth, where=chosen, step="post", color=_ORANGE, linewidth=0, label="chosen")
    # A band as well, or a chosen shot whose true score is 0 would not show.
    for where, colour, name in ((chosen, _ORANGE, None), (np.isnan(truth), _GREY, "unlabelled")):
        if where.any():
            span = above.get_xaxis_transform()
            above.fill_between(
                times, 1, where=where, color=colour, alpha=0.15, lw=0, transform=span, label=name
            )
    above.set(ylim=(0, 1), xlim=(0, times[-1] or 1), ylabel="people")
    above.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, borderaxespad=0)
    below.plot(times, video.per_frame(result.scores)[frames], drawstyle="steps-post", color=_INK, linewidth=1)
    below.set(xlabel="minutes" if minutes else "seconds", ylabel="model")
    named = ", ".join(
        f"{TITLES[name]} {shown(name, getattr(result.model, name))}" for name in Figures._fields[:3]
    )
    above.set_title(f"{video.name[-80:]}\n{named}", loc="left", fontsize=10, parse_math=False)
    return _png(figure)


def overview_plot(evaluation: Evaluation) -> bytes:
    """Each figure for the model and the baselines: a dot for each video, and a bar at the mean."""
    figure = Figure(figsize=(14, 3.4), layout="constrained")
    for name, axes in zip(Figures._fields, figure.subplots(1, len(Figures._fields)), strict=True):
        _strips(axes, evaluation, name)
    figure.suptitle(evaluation.label[-100:], x=0.01, ha="left", parse_math=False)
    return _png(figure)


def _strips(axes: Axes, evaluation: Evaluation, name: str) -> None:
    jitter = np.random.default_rng(0).uniform(-0.22, 0.22, len(evaluation.results))
    ticks = []
    for position, who in enumerate(["model", *evaluation.baselines]):
        colour = {"model": _ORANGE, "human": _BLUE}.get(who, _GREY)
        values = [getattr(getattr(result, who), name) for result in evaluation.results]
        mean = getattr(evaluation.figures(who), name)
        axes.scatter(position + jitter, values, s=10, color=colour, linewidths=0)
        axes.plot([position - 0.32, position + 0.32], [mean, mean], color=_INK)
        ticks.append(f"{who}\n{shown(name, mean)}")
    interval = evaluation.interval(name)
    axes.plot([0, 0], [interval.low, interval.high], color=_INK, marker="_")
    axes.set_xticks(range(len(ticks)), ticks, fontsize=8)
    axes.set_xlim(-0.5, len(ticks) - 0.5)
    axes.set_title(TITLES[name], fontsize=10)


def _png(figure: Figure) -> bytes:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in a script that the font lacks
        figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
