"""The features track: a Parquet file with a row for each sample. Its layout is public, and it lists every frame."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from vidsum_core.base.atomic import atomic_path
from vidsum_core.base.errors import check_format_version
from vidsum_core.media.info import FrameTable, VideoInfo
from vidsum_core.store.features import Features
from vidsum_core.store.space import FeatureSpace

# One record a sample: the fields of `PictureMeasures`, and what `JumpMeter` saw since the sample before.
MEASURES = np.dtype(
    [
        ("contrast", "f4"),
        ("flatness", "f4"),
        ("background", "f4"),
        ("sharpness", "f4"),
        ("jump", "f4"),
        ("jump_seconds", "f8"),
    ]
)


@dataclass(frozen=True)
class Analysis:
    content: str  # the hash of the file
    info: VideoInfo
    duration_seconds: float
    problem: str | None  # why only a part could be read
    features: Features
    measures: NDArray[np.void]
    frames: FrameTable


FORMAT_VERSION = 2
_ROWS_A_GROUP = 2048


def write_analysis(path: Path, analysis: Analysis, source: str) -> None:
    features, frames = analysis.features, analysis.frames
    # Each row lists the frames from its sample up to the next.
    first_frames = np.searchsorted(frames.times_seconds, features.times_seconds)
    offsets = np.concatenate([[0], first_frames[1:], [len(frames.flags)]]).astype(np.int32)
    # Version 1 fixed the width in the column's type, so that pandas could not read two widths as one table.
    width = features.directions.shape[1]
    labels = {"content": analysis.content, "source": source, "feature_space": str(features.space)}
    columns = {
        **{name: pa.repeat(label, len(features)) for name, label in labels.items()},
        "time_seconds": features.times_seconds,
        "length": features.lengths,
        "direction": pa.LargeListArray.from_arrays(
            np.arange(len(features) + 1) * width, features.directions.ravel()
        ),
        **{name: np.ascontiguousarray(analysis.measures[name]) for name in MEASURES.names or ()},
        "frame_seconds": pa.ListArray.from_arrays(offsets, frames.times_seconds),
        "frame_flags": pa.ListArray.from_arrays(offsets, frames.flags),
    }
    header = {
        "format_version": FORMAT_VERSION,
        "width": width,
        "space": features.space.model_dump(),
        "info": analysis.info.model_dump(mode="json"),
        "duration_seconds": analysis.duration_seconds,
        "problem": analysis.problem,
    }
    with atomic_path(path) as unfinished:
        pq.write_table(
            pa.table(columns, metadata={"vidsum": json.dumps(header)}),
            unfinished,
            row_group_size=_ROWS_A_GROUP,
            compression="zstd",
            use_dictionary=list(labels),
            write_statistics=[*labels, "time_seconds"],
            write_page_checksum=True,
        )
    pa.default_memory_pool().release_unused()  # or Arrow keeps its buffers through the stages that follow


def read_analysis(path: Path) -> Analysis | None:
    """None if the file is missing or damaged."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return _read(file, path)
    except (OSError, ValueError, KeyError, TypeError, IndexError, pa.ArrowException):
        return None


def stored_duration(path: Path) -> float | None:
    """From the header alone. None if the file is missing or damaged."""
    try:
        return float(json.loads(pq.read_metadata(path).metadata[b"vidsum"])["duration_seconds"])
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException):
        return None


def _read(file: pq.ParquetFile, path: Path) -> Analysis:
    header = json.loads(file.metadata.metadata[b"vidsum"])
    check_format_version(header["format_version"], FORMAT_VERSION, path)
    # The vectors come a row group at a time, so that they are never held twice.
    width = header.get("width") or file.schema_arrow.field("direction").type.list_size
    directions = np.empty((file.metadata.num_rows, width), np.float16)
    for group in range(file.num_row_groups):
        values = file.read_row_group(group, ["direction"], use_threads=False)[0].combine_chunks().flatten()
        directions[group * _ROWS_A_GROUP : (group + 1) * _ROWS_A_GROUP].ravel()[:] = values.to_numpy()
    names = MEASURES.names or ()
    table = file.read(["time_seconds", "length", *names, "frame_seconds", "frame_flags"], use_threads=False)
    measures = np.empty(len(table), MEASURES)
    for name in names:
        measures[name] = table[name].to_numpy()
    return Analysis(
        content=path.stem,
        info=VideoInfo(**header["info"]),
        duration_seconds=header["duration_seconds"],
        problem=header["problem"],
        features=Features(
            table["time_seconds"].to_numpy(),
            directions,
            table["length"].to_numpy(),
            FeatureSpace(**header["space"]),
        ),
        measures=measures,
        frames=FrameTable(
            *(table[name].combine_chunks().flatten().to_numpy() for name in ("frame_seconds", "frame_flags"))
        ),
    )
