"""`vidsum train`."""

import argparse

from vidsum.cli.arguments import add_options, read_options
from vidsum.cli.console import print_remarks, remarks, results
from vidsum.cli.figures import figures_table
from vidsum.cli.quiet import quiet_libraries
from vidsum_core.base.devices import device_notes
from vidsum_core.base.text import counted
from vidsum_core.training.run_options import TrainOptions


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, TrainOptions, positional=["dataset"])


def run(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, TrainOptions)
    quiet_libraries()
    from vidsum.cli.progress import showing_task
    from vidsum.tasks.training import epoch_line, read_training_data, train_and_register

    datasets = read_training_data(options)
    print_remarks(device_notes(options.device) if options.model != "linear" else [])

    def show(epoch: int, figures: dict[str, float]) -> None:
        if options.model != "linear":
            remarks.print(epoch_line(epoch, figures))

    try:
        trained = train_and_register(datasets, options, show, options.out, showing_task)
    except KeyboardInterrupt:
        remarks.print("The same command resumes from the last finished epoch.")
        raise
    fold = trained.fold
    print(f"Trained {options.model} on {counted(len(fold.train) + len(fold.validation), 'video')}.")
    if trained.evaluation:
        print(f"On {trained.tested_on}:")
        results.print(figures_table([trained.evaluation]))
        print_remarks(trained.evaluation.notes)
        print(f"Evidence: {trained.verdict.reason}.")
    else:
        print("No labelled video was left to test it on.")
    print(f"Registered {trained.label}" + (f", and wrote it to {options.out}" if options.out else ""))
    if trained.earlier:
        print(f"The model that was there is now in {trained.earlier}")
    if trained.verdict.promote and not trained.model.card.space.is_external:
        print(f"To make it the champion: vidsum models promote {trained.label}")
    return 0
