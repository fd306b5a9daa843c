"""`vidsum dataset`."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from vidsum.cli.arguments import add_options, read_options
from vidsum.cli.console import print_remarks
from vidsum_core.base.progress import Progress
from vidsum_core.base.text import counted, printable
from vidsum_core.datasets.options import BuildOptions, ExportOptions, ImportOptions, InfoOptions

if TYPE_CHECKING:
    from vidsum_core.datasets.values import Dataset


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, action, options, positional, text in (
        (
            "build",
            _build,
            BuildOptions,
            "source",
            "Make a data set of your archive, with your labels or none.",
        ),
        (
            "import",
            _import,
            ImportOptions,
            "annotations",
            "Make one of SumMe's, TVSum's or keyframe annotations.",
        ),
        ("info", _info, InfoOptions, "dataset", "Describe a data set, and check a split file against it."),
        ("export", _export, ExportOptions, "dataset", "Write a copy, and folds, for the field's code."),
    ):
        command = actions.add_parser(name, help=text, description=text)
        command.set_defaults(action=action)
        add_options(command, options, positional=[positional])


def run(arguments: argparse.Namespace) -> int:
    return int(arguments.action(arguments))


def _build(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, BuildOptions)
    from vidsum_core.datasets.building import build_dataset

    return _make(lambda progress: build_dataset(options, options.out.stem, progress), options.out)


def _import(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, ImportOptions)
    from vidsum_core.datasets.importing import import_dataset

    return _make(lambda progress: import_dataset(options, progress), options.out)


def _info(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, InfoOptions)
    from vidsum_core.datasets.hdf5 import read_dataset
    from vidsum_core.datasets.split_files import coverage_notes, read_splits

    datasets = [read_dataset(path) for path in (options.dataset, *options.other)]
    splits = read_splits(options.splits, datasets) if options.splits else []
    _show(str(options.dataset), datasets[0])
    if splits:
        print(counted(len(splits), "split"))
        for number, split in enumerate(splits, 1):
            print(f"  {number}: {len(split.train)} to train on, {len(split.test)} to test")
        notes = coverage_notes([split.test for split in splits], datasets)
        print(printable(" ".join(notes)) or "Every video is tested exactly once.")
    return 0


def _export(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, ExportOptions)
    from vidsum_core.datasets.exporting import export_dataset

    written = " and ".join(str(path) for path in (options.out, options.split_file) if path)
    _show(f"Wrote {written}", export_dataset(options))
    return 0


def _make(make: Callable[[Progress], "Dataset"], out: Path) -> int:
    from vidsum.cli.progress import showing_task
    from vidsum_core.datasets.hdf5 import check_replaceable, write_dataset

    check_replaceable(out)
    dataset = make(showing_task)
    write_dataset(dataset, out)
    _show(f"Wrote {out}", dataset)
    return 1 if dataset.failures else 0


def _show(heading: str, dataset: "Dataset") -> None:
    from vidsum_core.datasets.description import describe

    print(printable(heading))
    for name, text in describe(dataset).items():
        print(f"  {name:<12} {printable(text)}", flush=True)
    print_remarks(dataset.notes)
    print_remarks(dataset.failures, "Left out", "red")
