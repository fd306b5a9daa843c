import av
import numpy as np

from tests.support.awkward import TS
from tests.support.clips import write_clip
from vidsum_core.media.container import open_video
from vidsum_core.media.packets import Packets
from vidsum_core.media.source import SourceFile


def test_one_wild_timestamp_in_the_sound_does_not_silence_the_rest(tmp_path):
    path = write_clip(tmp_path / "clip.ts", TS.but(seconds=12))
    with av.open(path) as container:
        position = [packet.pos for packet in container.demux(audio=0) if packet.pos][5]
    data = bytearray(path.read_bytes())
    data[data.index(b"\x00\x00\x01\xc0", position) + 10] ^= 0x40  # a high bit of that packet's time
    path.write_bytes(data)
    with open_video(SourceFile.of(path)) as video:
        times = np.array([timed.seconds for timed in Packets(video).sounds(video.sounds)])
    assert 11.8 < times.max() < 12.1
    assert 0 < np.diff(times).min() <= np.diff(times).max() < 0.5
