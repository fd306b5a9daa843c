"""Small arrays computed from an analysis, and kept beside it."""

import zipfile
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidsum_core.atomic import atomic_path
from vidsum_core.features.analysis import Analysis
from vidsum_core.features.store import Entry
from vidsum_core.keys import key_of


def derived(entry: Entry, analysis: Analysis, kind: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """`kind` names the method and its version. A missing, damaged or outdated array is computed again."""
    path = entry.path("derived", f".{kind}.npz")
    # Another decoder or device may have redone the analysis since, with slightly different values.
    made_from = key_of(len(analysis.features), float(analysis.features.lengths.sum(dtype=np.float64)))
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return np.asarray(stored[made_from])
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        values = compute()
    with atomic_path(path) as unfinished, unfinished.open("wb") as out:
        np.savez(out, allow_pickle=False, **{made_from: values})
    return values
