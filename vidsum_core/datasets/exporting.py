"""A copy of a data set for the field's code, which expects every field and knows no unlabelled stretch."""

import numpy as np

from vidsum_core.base.errors import VidsumError
from vidsum_core.base.text import some_of
from vidsum_core.datasets.completion import completed
from vidsum_core.datasets.folds import disjoint_folds
from vidsum_core.datasets.hdf5 import check_replaceable, read_dataset, write_dataset
from vidsum_core.datasets.options import ExportOptions
from vidsum_core.datasets.split_files import Split, write_splits
from vidsum_core.datasets.values import Dataset, DatasetVideo


def export_dataset(options: ExportOptions) -> Dataset:
    dataset = read_dataset(options.dataset, options.space)
    check_replaceable(options.out)
    if options.out.exists() and options.out.samefile(options.dataset):
        raise VidsumError("--out is the data set itself: choose another name")
    if options.split_file and options.split_file.suffix.lower() not in (".json", ".yml", ".yaml"):
        raise VidsumError(f"the split file {options.split_file} should end in .json or .yml")
    videos = tuple(completed(video) for video in dataset.videos if _is_fully_labelled(video))
    if not videos:
        raise VidsumError(f"no video of {dataset.name} is labelled throughout: build it with --rest-score")
    folds = disjoint_folds(videos, options.folds) if options.split_file else []
    left_out = [video.name for video in dataset.videos if not _is_fully_labelled(video)]
    notes = (f"Left out, since they are not labelled throughout: {some_of(left_out)}.",) if left_out else ()
    exported = Dataset(options.out.stem, videos, notes)
    write_dataset(exported, options.out)
    if options.split_file:
        splits = [Split(fold.train + fold.validation, fold.test) for fold in folds]
        write_splits(splits, options.out, options.split_file)
    return exported


def _is_fully_labelled(video: DatasetVideo) -> bool:
    return video.is_labelled and not any(
        values is not None and np.isnan(values).any() for values in (video.targets, video.ratings)
    )
