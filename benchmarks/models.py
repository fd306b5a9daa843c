"""The results table of docs/models.md: `python -m benchmarks.models DATASET [--results FILE]`."""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.errors import VidsumError, check_format_version
from vidsum_core.base.keys import key_of
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.evaluation.evaluate import evaluate
from vidsum_core.evaluation.figures import Figures
from vidsum_core.evaluation.intervals import bootstrap
from vidsum_core.evaluation.metrics import mean_figures
from vidsum_core.evaluation.options import EvaluateOptions

FORMAT_VERSION = 1
Run = dict[str, Any]


class Row(NamedTuple):
    label: str
    settings: dict[str, Any]
    seeds: int = 1


LINEAR = Row("`linear`", {"model": "linear"}, seeds=3)
SALIENCE = Row("`salience`", {"model": "salience"})

_ADSUM_ABLATIONS: dict[str, dict[str, Any]] = {
    "": {},
    " without KL": {"kl_weight": 0},
    " without self-attention": {"self_attention": False},
    " without both": {"kl_weight": 0, "self_attention": False},
}
_ACGAN_ABLATIONS: dict[str, dict[str, Any]] = {
    "": {},
    " without self-attention": {"self_attention": False},
    " without the selector": {"feature_selector": False},
    " without both": {"self_attention": False, "feature_selector": False},
}
# At full size these take hours on a CPU.
_ADSUM_PAPER = {"recipe": "paper", "width": 32, "clip_length": 10, "epochs": 50}
_ACGAN_PAPER = {"recipe": "paper", "width": 64, "epochs": 15}

ROWS = [
    SALIENCE,
    LINEAR,
    Row("`linear` without smoothing", {"model": "linear", "smoothing_seconds": 0}),
    *(
        Row(f"`{model}`{label}", {"model": model, **switches}, seeds=3)
        for model in ("adsum-a", "adsum-m")
        for label, switches in _ADSUM_ABLATIONS.items()
    ),
    *(
        Row(f"`{model}`{label}", {"model": model, **switches})
        for model in ("acgan-sup", "acgan")
        for label, switches in _ACGAN_ABLATIONS.items()
    ),
    Row("`acgan`, the selector's scores", {"model": "acgan", "selector_scores": True}),
    *(
        Row(f"`{model}`, paper's recipe, reduced", {"model": model, **reduced})
        for models, reduced in (
            (("adsum-a", "adsum-m"), _ADSUM_PAPER),
            (("acgan-sup", "acgan"), _ACGAN_PAPER),
        )
        for model in models
    ),
]


class Runs:
    """Cross-validates each row once for each seed. With a file, finished runs outlast an interruption."""

    def __init__(self, dataset: Path, file: Path | None) -> None:
        self._dataset, self._file = dataset, file
        self._fingerprint = read_dataset(dataset).fingerprint
        self._finished: dict[str, Run] = {}
        if file and file.exists():
            stored = json.loads(file.read_bytes())
            check_format_version(stored.get("format_version"), FORMAT_VERSION, file)
            self._finished = stored["runs"]

    def of(self, row: Row) -> list[Run]:
        return [self._run(row, seed) for seed in range(row.seeds)]

    def _run(self, row: Row, seed: int) -> Run:
        key = key_of(self._fingerprint, row.settings, seed)
        if key not in self._finished:
            print(f"{row.label}, seed {seed}", file=sys.stderr)
            draws = {} if row is SALIENCE else {"random_draws": 1}  # the random row comes from that run
            options = EvaluateOptions.checked(dataset=self._dataset, seed=seed, **row.settings, **draws)
            start = time.process_time()
            results = evaluate(options).results
            self._finished[key] = {"cpu_seconds": time.process_time() - start} | {
                who: {result.video.identity: getattr(result, who) for result in results}
                for who in ("model", "random", "human")
            }
            if self._file:
                write_atomically(
                    self._file, json.dumps({"format_version": FORMAT_VERSION, "runs": self._finished})
                )
        return self._finished[key]


def table(runs: Runs, rows: list[Row]) -> str:
    videos = list(runs.of(LINEAR)[0]["model"])
    tau = Figures._fields.index("kendall_tau")

    def by_video(seeds: list[Run], who: str = "model") -> NDArray[np.float64]:
        return np.asarray(np.mean([[run[who][video] for video in videos] for run in seeds], axis=0))

    def line(label: str, figures: NDArray[np.float64], seeds: object = "", seconds: str = "") -> str:
        mean = mean_figures(Figures(*video) for video in figures)
        gain = bootstrap(list(figures[:, tau] - by_video(runs.of(LINEAR))[:, tau]), videos)
        versus = "" if label == LINEAR.label else f"{gain.mean:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"
        return (
            f"| {label} | {mean.kendall_tau:.3f} | {versus} | {mean.spearman_rho:.3f} "
            f"| {mean.f_score_mean:.1f} | {mean.f_score_max:.1f} | {seeds} | {seconds} |"
        )

    lines = [
        "| scorer | tau | against `linear` | rho | F, mean | F, best | seeds | CPU s |",
        "|---|--:|--:|--:|--:|--:|--:|--:|",
        *(line(who, by_video(runs.of(SALIENCE), who)) for who in ("random", "human")),
    ]
    for row in rows:
        seeds = runs.of(row)
        seconds = np.mean([run["cpu_seconds"] for run in seeds])
        lines.append(line(row.label, by_video(seeds), row.seeds, f"{seconds:.0f}"))
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description="Cross-validate every model and print a Markdown table.")
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--results", type=Path, help="Keep finished runs in this file, and resume from it.")
    parser.add_argument("--only", default="", help="Only the rows whose label holds this text.")
    arguments = parser.parse_args()
    try:
        runs = Runs(arguments.dataset, arguments.results)
        print(table(runs, [row for row in ROWS if arguments.only in row.label]))
    except VidsumError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
