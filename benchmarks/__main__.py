"""Run the benchmarks, and print each ratio with the hardware. It needs Linux, and `ffmpeg` on PATH."""

import argparse
import os
import re
from pathlib import Path

import psutil

from benchmarks import commands, stages
from benchmarks.measure import Vidsum
from benchmarks.reel import reel
from benchmarks.renders import again
from benchmarks.sets import Sets
from vidsum_core.archive.discovery import find_videos
from vidsum_core.base.machine import usable_cores

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        *(commands.archive, commands.playing, commands.hour, commands.fixed, commands.release, again),
        *(stages.analysis, stages.sound, stages.extraction, commands.short, commands.clips, commands.budget),
        *(stages.shots, stages.fidelity, commands.memory, commands.many, reel, commands.workers, stages.gpu),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder of real videos to make the footage from")
    parser.add_argument(
        "--work", type=Path, default=Path("build/benchmarks"), help="where the footage is kept"
    )
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument(
        "--first-release", type=Path, help="the `vidsum` command of version 8182c8b, to compare with"
    )
    arguments = parser.parse_args()
    sets = Sets(
        sorted(Path(video.source) for video in find_videos([arguments.videos])),
        arguments.work.absolute(),
        arguments.first_release,
    )
    os.environ["VIDSUM_HOME"] = str(sets.work / "home")
    # What happens once an installation: downloading, exporting, compiling, and creating Prefect's database.
    Vidsum(sets.work / "scratch").summarize(sets.half_minute(), sets.thin_video(1))
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    print(f"{usable_cores()} cores of {''.join(model)}, {psutil.virtual_memory().total / 2**30:.0f} GiB\n")
    print("| work | target | measured | detail |\n|---|---|---|---|")
    for name in arguments.only:
        for figure in BENCHMARKS[name](sets):
            print(f"| {figure.work} | {figure.target} | {figure.measured} | {figure.detail} |", flush=True)


if __name__ == "__main__":
    main()
