"""`vidsum store`."""

import argparse

from vidsum.cli.arguments import add_options, read_options
from vidsum_core.base.text import counted, size
from vidsum_core.settings import FeatureOptions, StoreOptions
from vidsum_core.store.upkeep import prunable_files, usage_by_space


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
