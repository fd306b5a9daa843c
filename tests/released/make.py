"""Packs what a release stores. Run it with that release's Python: `python -m tests.released.make FILE.tar.xz`."""

import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.support.clips import Clip, write_clip

ROOT = Path("/tmp/vidsum-released")  # stored files name it, and the tests put their own folder in its place
LABELS = "video,start,end,score\nrome.mp4,0,4,0\nrome.mp4,4,8,1\nparis.mp4,0,3,1\nparis.mp4,3,8,0\n"
COMMANDS = [
    "summarize videos --out summaries --budget 40% --keyframes",
    "dataset build videos --labels labels.csv --out mine.h5",
    "train mine.h5 --model linear --out linear-model",
    "train mine.h5 --model adsum-m --width 4 --epochs 1 --out adsum",
    "models promote 1",
    "summarize videos/rome.mp4 --out by-linear --model linear-model --no-video",
]
SCORES = """
import json
from vidsum_core.datasets.hdf5 import read_dataset
from vidsum_core.models.saved import load_model

features = read_dataset("mine.h5").videos[0].features
scores = {name: load_model(name).score(features).tolist() for name in ("linear-model", "adsum")}
open("scores.json", "w").write(json.dumps(scores))
"""


def main(target):
    ROOT.mkdir()
    clip = Clip(seconds=8, size=(96, 48), options={"preset": "veryfast", "g": "30", "crf": "34"}, sound=None)
    write_clip(ROOT / "videos/rome.mp4", clip.but(sound="aac", sound_span=(0, 1)))
    write_clip(ROOT / "videos/trips/paris.mp4", clip.but(seed=1, first_number=500))
    (ROOT / "videos/empty.mp4").touch()
    (ROOT / "labels.csv").write_text(LABELS)
    options = {"cwd": ROOT, "env": os.environ | {"VIDSUM_HOME": str(ROOT / "home"), "LOGNAME": "vidsum"}}
    for command in COMMANDS:
        words = command.split()
        assert subprocess.run([Path(sys.executable).with_name("vidsum"), *words], **options).returncode < 2
    subprocess.run([sys.executable, "-c", SCORES], check=True, **options)
    shutil.rmtree(ROOT / "home/prefect")
    with tarfile.open(target, "w:xz") as archive:
        archive.add(ROOT, ".", filter=lambda entry: None if entry.name.endswith((".png", ".lock")) else entry)
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
