"""Any moment of any source, in forms that every browser shows."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path

import av

from vidsum_core.base.errors import VidsumError
from vidsum_core.editing.edit import Edit, Footage, Part
from vidsum_core.media.upright import fitted
from vidsum_core.outputs.encode import encode_edit

# Short enough that a seek waits about a second, and long enough that keyframes cost little.
PIECE_SECONDS = 4
_SIDE_PIXELS = 960
_THREADS = 2


def converted_piece(footage: Footage, index: int) -> bytes:
    """As a fragmented MP4, which a browser joins to its neighbours. The last piece takes in a short rest."""
    count = max(int(footage.duration_seconds / PIECE_SECONDS + 0.5), 1)
    if not 0 <= index < count:
        raise VidsumError(f"there is no piece {index}: the source has {count}")
    end_seconds = footage.duration_seconds if index == count - 1 else (index + 1) * PIECE_SECONDS
    size = footage.info.width, footage.info.height
    width, height = fitted(*size, _SIDE_PIXELS, _SIDE_PIXELS) if max(size) > _SIDE_PIXELS else size
    small = replace(footage, info=footage.info.model_copy(update={"width": width, "height": height}))
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "piece.mp4")
        encode_edit(Edit((Part(small, index * PIECE_SECONDS, end_seconds, 0),)), plain, _THREADS)
        return _fragmented(plain)


def _fragmented(path: Path) -> bytes:
    buffer = io.BytesIO()
    # With delay_moov the header keeps the edit list, and so each frame keeps its time.
    options = {"movflags": "frag_keyframe+delay_moov+default_base_moof"}
    with av.open(f"file:{path}") as plain, av.open(buffer, "w", "mp4", container_options=options) as output:
        streams = [*plain.streams.video, *plain.streams.audio]
        copies = {stream.index: output.add_stream_from_template(stream) for stream in streams}
        for packet in plain.demux(streams):
            if packet.dts is not None:
                packet.stream = copies[packet.stream.index]
                output.mux(packet)
    return buffer.getvalue()
