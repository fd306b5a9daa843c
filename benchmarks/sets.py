"""The sets of footage that the benchmarks use. Each is made on first use, and kept in the work folder."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import av

from benchmarks.footage import Encoding, camera_h264, film, site_h264, watch
from vidsum_core.base.atomic import atomic_path

_720P_BIT_RATE = 2_500_000
_HEVC = {"preset": "ultrafast", "x265-params": "keyint=120:log-level=none"}
_KINDS = {
    "H.264 360p": (60, site_h264(360, 800_000)),
    "H.264 1080p": (30, site_h264(1080, 6_000_000)),
    "H.264 4K": (10, site_h264(2160, 25_000_000)),
    "HEVC 720p": (30, Encoding(720, 1_600_000, "libx265", _HEVC)),
    "MJPEG 720p": (20, Encoding(720, 25_000_000, "mjpeg")),
}
_PHONE_HEVC = {"preset": "ultrafast", "x265-params": "keyint=30:scenecut=0:open-gop=0:log-level=none"}
_PHONES = {
    "1080p": (60, Encoding(1080, 8_000_000, "libx265", _PHONE_HEVC)),
    "4K": (20, Encoding(2160, 24_000_000, "libx265", _PHONE_HEVC)),
}
# By the piece that they are in. The first two fall wholly between two keyframes.
_EVENTS = {17: (8.4, 9.4), 52: (12.2, 13.7), 88: (7.1, 9.1), 131: (10.6, 13.6), 170: (5.3, 9.3)}


@dataclass(frozen=True)
class Sets:
    sources: list[Path]
    work: Path
    first_release: Path | None = None  # its command

    def site(self, count: int) -> list[Path]:
        """Two minutes each, with B-frames and a keyframe every 2, 5 or 8 seconds."""
        encodings = [site_h264(720, _720P_BIT_RATE, interval) for interval in (60, 150, 250)]
        return [self._two_minutes(f"site/{seed:02}.mp4", encodings[seed % 3], seed) for seed in range(count)]

    def camera(self) -> list[Path]:
        encoding = camera_h264(720, _720P_BIT_RATE)
        return [self._two_minutes(f"camera/{i:02}.mp4", encoding, 102 + i) for i in range(3)]

    def _two_minutes(self, name: str, encoding: Encoding, seed: int) -> Path:
        """A third have no keyframe at their cuts, and another third have speech, whatever their interval."""
        kinds = encoding.without_keys_at_cuts(), replace(encoding, speech=True), encoding
        return film(self.work / name, self.sources, 120, kinds[(seed - seed // 3) % 3], seed)

    def phone(self) -> dict[str, list[Path]]:
        return {
            name: [
                film(self.work / f"phone-{name}/{i}.mp4", self.sources, seconds, encoding, 500 + i)
                for i in range(2)
            ]
            for name, (seconds, encoding) in _PHONES.items()
        }

    def two_clips(self) -> list[Path]:
        encoding = site_h264(720, _720P_BIT_RATE)
        return [film(self.work / f"two/{i}.mp4", self.sources, 15, encoding, 600 + i) for i in range(2)]

    def fixed_camera(self) -> tuple[Path, list[tuple[float, float]]]:
        """An hour joined from pieces of 20 seconds, and when its five events happen."""
        encoding = Encoding(
            720, 1_500_000, options={"preset": "superfast", "g": "60", "bf": "0"}, sound=False
        )

        def piece(seed: int, event: tuple[float, float] | None = None) -> Path:
            return watch(self.work / f"fixed/{seed}.mp4", self.sources[0], 20, encoding, seed, event)

        pieces, events = [piece(index % 4) for index in range(180)], []
        for index, (start, end) in _EVENTS.items():
            pieces[index] = piece(index, (start, end))
            events.append((20 * index + start, 20 * index + end))
        return self._joined("fixed-camera.mp4", pieces, 20), events

    def half_hour(self) -> list[Path]:
        return self.site(12) + self.camera()

    def kinds(self) -> dict[str, list[Path]]:
        others = {
            name: [film(self.work / f"kinds/{seed}.mp4", self.sources, seconds, encoding, seed)]
            for seed, (name, (seconds, encoding)) in enumerate(_KINDS.items(), start=200)
        }
        return {"H.264 720p": self.site(3), "H.264 720p, no B-frames": self.camera()[:1], **others}

    def half_minute(self) -> Path:
        return film(self.work / "half-minute.mp4", self.sources, 30, site_h264(720, _720P_BIT_RATE), 300)

    def hour(self) -> Path:
        return self._joined("hour.mp4", (self.site(12) * 3)[:30])

    def ten_minutes(self) -> Path:
        """Without speech."""
        return self._joined("ten-minutes.mp4", [self.site(12)[seed] for seed in (0, 2, 3, 4, 7)])

    def _joined(self, name: str, pieces: list[Path], seconds_each: int = 120) -> Path:
        if not (target := self.work / name).exists():
            _join(pieces, target, seconds_each)
        return target

    def ten_second_clips(self) -> Path:
        """500, cut from the hour at different keyframes."""
        folder = self.work / "clips"
        if not (folder / "499.mp4").exists():
            with av.open(str(self.hour())) as hour:
                packets = hour.demux(video=0)
                keys = [float(p.pts * p.time_base) for p in packets if p.is_keyframe and p.pts is not None]
                keys = [seconds for seconds in keys if seconds < 3589]
                for index in range(500):
                    _cut(hour, keys[index * len(keys) // 500], 10, folder / f"{index:03}.mp4")
        return folder

    def small_videos(self, count: int) -> Path:
        """Two seconds at 72p each, so that the work around a video outweighs the video."""
        encoding = Encoding(72, 60_000, options={"preset": "ultrafast"}, frame_rate=5, sound=False)
        for seed in range(count):
            film(
                self.work / f"small-{count}/{seed // 100:02}/{seed:04}.mp4",
                self.sources,
                2,
                encoding,
                count + seed,
            )
        return self.work / f"small-{count}"

    def thin_video(self, hours: int) -> Path:
        """72p at two frames a second: as many samples as any video of that length, for little decoding."""
        encoding = Encoding(72, 20_000, options={"preset": "ultrafast", "g": "20"}, frame_rate=2, sound=False)
        return film(self.work / f"thin-{hours}.mp4", self.sources, 3600 * hours, encoding, 400 + hours)


def _join(pieces: list[Path], target: Path, seconds_each: int) -> None:
    with atomic_path(target) as unfinished, av.open(str(unfinished), "w", format="mp4") as output:
        for index, path in enumerate(pieces):
            with av.open(str(path)) as piece:
                if index == 0:
                    for stream in piece.streams:
                        output.add_stream_from_template(stream)
                for packet in piece.demux():
                    if packet.pts is not None and packet.pts >= 0:  # without the sound encoder's lead-in
                        _copy(packet, output, index * seconds_each)


def _cut(video: av.container.InputContainer, start_seconds: float, seconds: float, target: Path) -> None:
    with atomic_path(target) as unfinished, av.open(str(unfinished), "w", format="mp4") as output:
        for stream in video.streams:
            output.add_stream_from_template(stream)
        video.seek(round(start_seconds * av.time_base) + 1)
        for packet in islice(video.demux(), 100 * round(seconds)):
            if packet.pts is not None and packet.dts is not None:
                shown, decoded = (
                    float(stamp * packet.time_base) - start_seconds for stamp in (packet.pts, packet.dts)
                )
                if shown > -1e-6 and decoded < seconds:
                    _copy(packet, output, -start_seconds)


def _copy(
    packet: "av.Packet[av.stream.Stream]", output: av.container.OutputContainer, shift_seconds: float
) -> None:
    assert packet.pts is not None and packet.dts is not None
    shift = round(shift_seconds / packet.time_base)
    packet.pts, packet.dts, packet.stream = (
        packet.pts + shift,
        packet.dts + shift,
        output.streams[packet.stream_index],
    )
    output.mux(packet)
