"""`vidsum store`."""

import argparse
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from vidsum.cli.arguments import add_options, read_options
from vidsum_core.base.options import Options
from vidsum_core.base.text import counted, size
from vidsum_core.settings import FeatureOptions
from vidsum_core.store.upkeep import prunable_files, usage_by_space


class StoreOptions(Options):
    store: Path | None = FeatureOptions.model_fields["store"]  # type: ignore[assignment]
    prune: bool = Field(
        False, description="Delete the entries of videos that are gone from their folder, or have changed."
    )
    older_than_days: float | None = Field(
        None, ge=0, description="With --prune, also delete entries older than this."
    )
    dry_run: bool = Field(False, description="With --prune, only tell what would go.")

    @model_validator(mode="after")
    def _prunes(self) -> Self:
        if self.older_than_days is not None and not self.prune:
            raise ValueError("--older-than-days chooses what --prune deletes: add --prune")
        if self.store and not self.store.expanduser().is_dir():
            raise ValueError(f"there is no store {self.store}: check the path")
        return self


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, StoreOptions)


def run(arguments: argparse.Namespace) -> int:
    options = read_options(arguments, StoreOptions)
    store = FeatureOptions(store=options.store).store_folder
    if options.prune:
        files = prunable_files(store, options.older_than_days)
        videos = counted(sum(path.suffix == ".parquet" for path in files), "analysed video")
        freed = size(sum(path.stat().st_size for path in files))
        for path in [] if options.dry_run else files:
            path.unlink(missing_ok=True)
        print(f"{'Would prune' if options.dry_run else 'Pruned'} {videos}, {freed}.")
    usage = usage_by_space(store)
    print(f"{store}: {size(sum(size_bytes for _, size_bytes in usage.values()))}")
    for space, (count, size_bytes) in usage.items():
        print(f"  {space}: {counted(count, 'video')}, {size(size_bytes)}")
    return 0
