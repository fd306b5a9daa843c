"""Reading HDF5 that someone else wrote. The format can point at other files, and declare any size."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from vidsum_core.base.errors import VidsumError

_LARGEST_ARRAY_BYTES = 4 * 2**30


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    """A `VidsumError` raised in the block gains the file's name."""
    if not path.is_file():
        raise VidsumError(f"there is no file {path}")
    try:
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except VidsumError as error:
        raise VidsumError(f"{path}: {error}") from None
    except (OSError, KeyError, RuntimeError) as error:  # h5py raises all three for a damaged file
        raise VidsumError(f"{path} is not a readable HDF5 file: {error}") from None


def member(group: h5py.Group, name: str) -> Any:
    """The group or array of that name, or None."""
    link = group.get(name, getlink=True)
    if link is None:
        return None
    # A soft link is refused too, since its path may lead through an external one.
    if not isinstance(link, h5py.HardLink):
        raise VidsumError(f"{name} is a link, and links are not followed: store the data itself")
    return group[name]


def values_of(node: Any) -> NDArray[Any]:
    if not isinstance(node, h5py.Dataset) or node.shape is None:
        raise VidsumError(f"{node.name} should be an array")
    if node.is_virtual or node.external:
        raise VidsumError(f"{node.name} keeps its data in another file: store the data itself")
    if node.nbytes > _LARGEST_ARRAY_BYTES:
        raise VidsumError(f"{node.name} has shape {node.shape}, past the limit of 4 GiB an array")
    return np.asarray(node[()])


def numbers_of(node: Any) -> NDArray[Any]:
    values = values_of(node)
    if values.dtype.kind not in "biuf" or values.size == 0:
        raise VidsumError(f"{node.name} should hold numbers")
    return values


def numbers_in(group: h5py.Group, name: str, allow_nan: bool = False) -> NDArray[Any] | None:
    node = member(group, name)
    if node is None:
        return None
    values = numbers_of(node)
    if np.isinf(values).any() or (not allow_nan and np.isnan(values).any()):
        raise VidsumError(f"{name} should be finite numbers")
    return values


def text_in(group: h5py.Group, name: str) -> str | None:
    node = member(group, name)
    if node is None:
        return None
    values = values_of(node).ravel().tolist()
    return "".join(part.decode(errors="replace") if isinstance(part, bytes) else str(part) for part in values)
