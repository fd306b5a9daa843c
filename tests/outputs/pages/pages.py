"""Output folders made of plain values."""

import io
import json

import av
import numpy as np
from PIL import Image

from tests.outputs.exports.samples import edit_of, info_of
from vidsum_core.outputs.exports.files import export_files
from vidsum_core.outputs.pages.archive_page import archive_files
from vidsum_core.outputs.pages.video_page import report_files
from vidsum_core.outputs.record import Row
from vidsum_core.store.stills import Still

RATE = 10


def jpeg_of(colour, size=(480, 270)):
    jpeg = io.BytesIO()
    Image.new("RGB", size, colour).save(jpeg, "JPEG")
    return jpeg.getvalue()


def files_of(summary, folder="trips/rome.mov", *, stills=None, has_video=True, scores=None, downloads=()):
    downloads = dict(downloads) | {"summary.json": summary.model_dump_json().encode()}
    times = np.arange(0, summary.duration_seconds, 0.5)
    if stills is None:
        grey = jpeg_of("grey")
        stills = [Still(part.start_seconds + 1, grey) for part in summary.segments[:120]]
    scores = np.sin(times) / 2 + 0.5 if scores is None else scores
    video_file = "summary.mp4" if has_video else None
    return report_files(summary, info_of(), folder, folder, times, scores, stills, video_file, downloads)


def write_clip(path, stretches, codec="libx264"):
    """The given stretches of a source that grows brighter with time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate=RATE, width=64, height=48, pix_fmt="yuv420p")
        for start, end in stretches:
            for frame in range(start * RATE, end * RATE):
                picture = np.full((48, 64, 3), frame, np.uint8)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())


def write_video_folder(out, folder, summary, has_video=True):
    exports = export_files(edit_of(summary, info_of()), ["otio", "csv"])
    files = files_of(summary, folder, has_video=has_video, downloads=exports)
    (out / folder).mkdir(parents=True, exist_ok=True)
    for name, content in (files | exports).items():
        (out / folder / name).write_bytes(content)
    if has_video:
        parts = [(int(part.start_seconds), int(part.end_seconds)) for part in summary.segments]
        write_clip(out / folder / "summary.mp4", parts)
    lengths = {"duration_seconds": summary.duration_seconds, "summary_seconds": summary.summary_seconds}
    return Row(path=summary.source, folder=folder, status=summary.status, error=summary.problem, **lengths)


def write_archive_page(out, rows):
    for name, content in archive_files(rows).items():
        (out / name).write_bytes(content)


def page_data(page):
    """What a page hands to its script."""
    return json.loads(page.split('id="data">')[1].split("</script>")[0])
