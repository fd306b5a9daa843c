"""The field's split files: a list of {train_keys, test_keys}, as YAML or JSON."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from vidsum_core.base.atomic import write_atomically
from vidsum_core.base.errors import VidsumError
from vidsum_core.base.table import read_text
from vidsum_core.base.text import some_of
from vidsum_core.datasets.values import Dataset, DatasetVideo

_BENCHMARKS = ("summe", "tvsum", "ovp", "youtube")
_PARTS = ("train", "test")


@dataclass(frozen=True)
class Split:
    train: tuple[DatasetVideo, ...]
    test: tuple[DatasetVideo, ...]


def read_splits(path: Path, datasets: Sequence[Dataset], parts: Sequence[str] = _PARTS) -> list[Split]:
    """A key is `video_7`, for the first data set, or names its file: `../tvsum.h5/video_7`, `tvsum/video_7`.

    A part that is not among `parts` is left empty, and its data sets need not be at hand.
    """
    listed = _listed_keys(path)
    files = {file for split in listed for part in parts for file, _ in split[part]}
    sources = {file: _dataset_named(file, datasets, path, alone=len(files) == 1) for file in sorted(files)}
    by_key = {file: {video.key.casefold(): video for video in sources[file].videos} for file in files}
    splits = []
    for number, split in enumerate(listed, 1):
        videos: dict[str, tuple[DatasetVideo, ...]] = dict.fromkeys(_PARTS, ())
        for part in parts:
            for file, key in split[part]:
                if key not in by_key[file]:
                    raise VidsumError(f"{path}, split {number}: {sources[file].name} has no {key}")
            videos[part] = tuple(dict.fromkeys(by_key[file][key] for file, key in split[part]))
        if both := sorted(key for _, key in set(split["test"]) & set(split["train"])):
            raise VidsumError(f"{path}, split {number} both trains and tests on {some_of(both)}: correct it")
        splits.append(Split(**videos))
    return splits


def coverage_notes(tests: Sequence[Sequence[DatasetVideo]], datasets: Sequence[Dataset]) -> list[str]:
    """Say when test parts overlap, or leave out videos of a data set that they test."""
    counts = Counter(video for test in tests for video in test)
    tested = [dataset for dataset in datasets if any(video in counts for video in dataset.videos)]
    videos = [video for dataset in tested for video in dataset.videos if video.is_labelled]
    repeated = [video.key for video in videos if counts[video] > 1]
    untested = [video.key for video in videos if not counts[video]]
    return [
        f"{opening}: {len(keys)} of {len(videos)} are {how_often} ({some_of(keys)})."
        for opening, how_often, keys in (
            ("The splits overlap", "tested more than once", repeated),
            ("The splits leave videos out", "never tested", untested),
        )
        if keys
    ]


def write_splits(splits: Sequence[Split], dataset_path: Path, path: Path) -> None:
    """JSON gets bare keys, as VASNet reads them; YAML gets the data set's path too, as DSNet does."""
    as_json = path.suffix.lower() == ".json"
    prefix = "" if as_json else f"{dataset_path.absolute().as_posix()}/"
    content = [
        {f"{part}_keys": [prefix + video.key for video in getattr(split, part)] for part in _PARTS}
        for split in splits
    ]
    write_atomically(path, json.dumps(content, indent=2) + "\n" if as_json else yaml.safe_dump(content))


def _listed_keys(path: Path) -> list[dict[str, list[tuple[str, str]]]]:
    text = read_text(path)
    try:
        # JSON may be indented with tabs, which YAML forbids.
        content = json.loads(text) if path.suffix.lower() == ".json" else yaml.safe_load(text)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise VidsumError(f"{path} cannot be read: {' '.join(str(error).split())}") from None
    splits = content if isinstance(content, list) and content else [content]
    listed = []
    for number, split in enumerate(splits, 1):
        lists = (
            {str(name).casefold(): keys for name, keys in split.items()} if isinstance(split, dict) else {}
        )
        parts = {}
        for part in _PARTS:
            keys = lists.get(f"{part}_keys")
            if not (isinstance(keys, list) and keys and all(isinstance(key, str) for key in keys)):
                raise VidsumError(f"{path}, split {number}: {part}_keys should list keys such as video_1")
            parts[part] = [_file_and_key(key) for key in keys]
        listed.append(parts)
    return listed


def _file_and_key(text: str) -> tuple[str, str]:
    *_, file, key = ["", *re.split(r"[/\\]", text.strip().casefold())]
    return re.sub(r"\.(h5|hdf5)$", "", file), key


def _dataset_named(file: str, datasets: Sequence[Dataset], path: Path, alone: bool) -> Dataset:
    """By file name, else by the benchmark that both names mention, since people rename these files."""

    def benchmarks(name: str) -> set[str]:
        return {word for word in _BENCHMARKS if word in name.casefold()}

    wanted, first = benchmarks(file or path.name), datasets[0]
    clashes = wanted and benchmarks(first.name) and not wanted & benchmarks(first.name)
    found = [dataset for dataset in datasets if dataset.name.casefold() == file]
    if not found and (alone or not file) and not clashes:
        return first
    found = found or [dataset for dataset in datasets if wanted & benchmarks(dataset.name)]
    if len(found) != 1:
        given = ", ".join(dataset.name for dataset in datasets)
        raise VidsumError(
            f"{path} needs the data set {file or min(wanted)}, and was given {given}: add it with --other"
        )
    return found[0]
