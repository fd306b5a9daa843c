"""`vidsum evaluate`."""

import argparse
import json
from typing import TYPE_CHECKING

from vidsum.cli.arguments import add_options, read_options
from vidsum.cli.console import print_remarks, remarks, results
from vidsum.cli.figures import figures_table, span, video_table
from vidsum_core.base.text import counted, printable
from vidsum_core.evaluation.options import EvaluateOptions

if TYPE_CHECKING:
    from vidsum_core.evaluation.results import Evaluation


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="Print one JSON object in place of the tables.")
    parser.add_argument("--per-video", action="store_true", help="Print each video's figures too.")
    add_options(parser, EvaluateOptions, positional=["dataset"])


def run(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, EvaluateOptions)
    from vidsum.tasks.registry import look_up
    from vidsum_core.evaluation.evaluate import evaluate

    if options.out:
        from vidsum_core.evaluation.files import check_folder, write_evaluation  # loads matplotlib

        check_folder(options.out)
    with remarks.status("Evaluating") as status:
        evaluation = evaluate(
            options, registry=look_up, on_progress=lambda text: status.update(f"Training {text}")
        )
    if arguments.json:
        print(json.dumps(evaluation.summary(), indent=2))
    else:
        _print_tables(evaluation, arguments.per_video)
    print_remarks(evaluation.notes)
    if options.out:
        with remarks.status("Drawing"):
            write_evaluation(evaluation, options.out)
        remarks.print(f"Wrote evaluation.json, videos.csv, overview.png and plots/ to {options.out}")
    return 0


def _print_tables(evaluation: "Evaluation", per_video: bool) -> None:
    if per_video:
        results.print(video_table(evaluation))
    results.print(printable(_heading(evaluation)), style="bold", soft_wrap=True)
    results.print(figures_table(evaluation))
    gain = evaluation.gain_over_random("kendall_tau")
    if gain.video_count > 1:
        results.print(
            f"{gain.relation.capitalize()} random: the gain in tau is {span('kendall_tau', gain)} (95%)."
        )


def _heading(evaluation: "Evaluation") -> str:
    protocol = evaluation.protocol
    parts = [counted(len({result.video.identity for result in evaluation.results}), "video")]
    if protocol["folds"] > 1:
        kinds = {"disjoint": "disjoint folds", "random": "random splits"}
        parts.append(
            f"{protocol['folds']} {kinds.get(protocol['splits'], 'splits of ' + protocol['splits'])}"
        )
    if protocol["setting"] != "canonical":
        parts.append(f"{protocol['setting']} setting")
    parts.append("the papers' selection" if protocol["selection"] == "papers" else "vidsum's selection")
    return f"{evaluation.label} on {protocol['datasets'][0]['name']}: {', '.join(parts)}"
