"""`vidsum evaluate`."""

import argparse
import json
from collections.abc import Sequence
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
    add_options(parser, EvaluateOptions, positional=["dataset"], several=["scores"])


def run(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, EvaluateOptions)
    from vidsum.cli.progress import showing_task
    from vidsum.tasks.registry import look_up
    from vidsum_core.evaluation.evaluate import compare
    from vidsum_core.evaluation.results import notes_of, summary_of

    if options.out:
        from vidsum_core.evaluation.files import check_folder, write_evaluations  # loads matplotlib

        check_folder(options.out)
    evaluations = compare(options, registry=look_up, progress=showing_task)
    if arguments.json:
        print(json.dumps(summary_of(evaluations), indent=2))
    else:
        _print_tables(evaluations, arguments.per_video)
    print_remarks(notes_of(evaluations))
    if options.out:
        with remarks.status("Drawing"):
            write_evaluations(evaluations, options.out)
        remarks.print(f"Wrote the figures, the per-video tables and the plots to {options.out}")
    return 0


def _print_tables(evaluations: Sequence["Evaluation"], per_video: bool) -> None:
    for evaluation in evaluations if per_video else ():
        results.print(printable(evaluation.label), style="bold", soft_wrap=True)
        results.print(video_table(evaluation))
    labels = ", ".join(evaluation.label for evaluation in evaluations)
    fullest = max(evaluations, key=lambda each: (len(each.results), each.protocol["folds"]))
    results.print(printable(f"{labels} on {_protocol(fullest)}"), style="bold", soft_wrap=True)
    results.print(figures_table(evaluations))
    for evaluation in evaluations:
        rival = evaluation.baselines[0]
        if (gain := evaluation.gain_over(rival)).video_count > 1:
            figures = f"the gain in tau is {span('kendall_tau', gain)} (95%)"
            print(printable(f"{evaluation.label} is {gain.relation} {rival}: {figures}."))


def _protocol(evaluation: "Evaluation") -> str:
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
    return f"{protocol['datasets'][0]['name']}: {', '.join(parts)}"
