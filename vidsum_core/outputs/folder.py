"""Writing a summary into its folder. Earlier results stay whole until their replacements are ready."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from vidsum_core.analysis.tracks import Tracks
from vidsum_core.base.atomic import unfinished_path
from vidsum_core.base.errors import TransientError
from vidsum_core.base.heartbeat import beat, pause
from vidsum_core.base.keys import key_of
from vidsum_core.base.text import precise_clock
from vidsum_core.editing.choose import Scores
from vidsum_core.editing.edit import Edit, Footage
from vidsum_core.editing.summary import Summary
from vidsum_core.media.listening import is_audible
from vidsum_core.media.sidecars import subtitle_files
from vidsum_core.outputs.copy import copy_edit, copy_picture, copy_suffix
from vidsum_core.outputs.encode import encode_edit
from vidsum_core.outputs.exports.files import export_files
from vidsum_core.outputs.pages.video_page import report_files
from vidsum_core.outputs.record import (
    KEYFRAME_PREFIX,
    SUMMARY_NAME,
    VIDEO_NAMES,
    Record,
    is_made_again,
    read_record,
)
from vidsum_core.outputs.stills import decoded_stills, still_seconds, storyboard_stills
from vidsum_core.settings import SummaryOptions


@dataclass(frozen=True)
class SummaryFolder:
    out: Path
    name: str  # under `out`, with forward slashes
    options: SummaryOptions

    def render(self, edit: Edit, tracks: Tracks, method: int, threads: int) -> None:
        """Write the video and the keyframes. Those in place stay if the same method made them of the same parts."""
        beat()
        options, source, folder, record = (
            self.options,
            tracks.source,
            self.out / self.name,
            self._record(tracks),
        )
        if record.has_results and record.content not in (None, tracks.entry.content):
            raise TransientError("the file was replaced during the run: run again")
        key = key_of(
            tracks.entry.content, _spans(edit), options.lossless, *render_extras(edit.parts[0].footage)
        )
        is_same = (record.render_key, record.method) == (key, method)
        kept = [name for name in _rendered(record) if is_same and record.are_present(folder, [name])]
        written: dict[str, Path] = {}
        with ExitStack() as stack:

            def unfinished(name: str) -> Path:
                written[name] = stack.enter_context(unfinished_path(folder))
                return written[name]

            stamp = source.stamp()
            if options.video and set(kept).isdisjoint(VIDEO_NAMES):
                if options.lossless:
                    has_sound = copy_edit(edit, unfinished("summary" + copy_suffix(edit.parts[0].footage)))
                elif edit.can_copy_picture():
                    has_sound = copy_picture(edit, unfinished("summary.mp4"))
                else:
                    has_sound = encode_edit(edit, unfinished("summary.mp4"), threads, options.device != "cpu")
                record.lost_sound = not has_sound and is_audible(source)
            if options.keyframes:
                times = [time for time in still_seconds(edit, tracks) if _keyframe_name(time) not in kept]
                for still in decoded_stills(edit.parts[0].footage, times) if times else ():
                    unfinished(_keyframe_name(still.time_seconds)).write_bytes(still.jpeg)
            source.check_unchanged(stamp)
            # The earlier results were whole until here, whatever went wrong.
            record.reopen(folder, tracks.entry.content, stamp.size_bytes)
            stale = [name for name in _rendered(record) if name not in kept]
            record.retire(folder, [name for name in stale if not is_made_again(name, options)])
            record.discard(folder, stale)
            record.render_key, record.method = key, method
            record.place(folder, written)

    def report(self, edit: Edit, tracks: Tracks, scores: Scores, summary: Summary, title: str) -> None:
        """Write the page, the storyboard and the exports, and summary.json last."""
        pause()
        analysis, folder, record = tracks.analysis, self.out / self.name, self._record(tracks)
        files = export_files(edit, self.options.export_formats, self.options.path_map)
        described = {SUMMARY_NAME: summary.model_dump_json(indent=1).encode()}
        stills = storyboard_stills(edit, tracks)
        pause()
        files |= report_files(
            summary,
            analysis.info,
            title,
            self.name,
            analysis.features.times_seconds,
            scores,
            stills,
            next((name for name in VIDEO_NAMES if name in record.files), None),
            files | described,
        )
        files |= described
        # An export that was not asked for this time stays for as long as it is true.
        key = key_of(summary.source, _spans(edit), *self.options.path_map)
        if key != record.report_key:
            record.retire(folder, record.files.keys() - {*files, *_rendered(record)})
        record.report_key = key
        record.put(folder, files)

    def _record(self, tracks: Tracks) -> Record:
        return read_record(self.out / self.name) or Record(source=str(tracks.source))


def _spans(edit: Edit) -> list[tuple[float, float]]:
    return [(part.start_seconds, part.end_seconds) for part in edit.parts]


def _rendered(record: Record) -> list[str]:
    return [name for name in record.files if name in VIDEO_NAMES or name.startswith(KEYFRAME_PREFIX)]


def render_extras(footage: Footage) -> list[str]:
    """What else shapes the video. Most have nothing, and so keep the key that the first release gave them."""
    subtitles = [label + file.content_hash() for file, label in subtitle_files(footage.file)]
    subtitles += [key_of(footage.captions)] if footage.captions else []
    return [footage.sound_tracks] * (footage.sound_tracks != "auto") + subtitles


def _keyframe_name(seconds: float) -> str:
    return KEYFRAME_PREFIX + "{}h{}m{}s.jpg".format(*precise_clock(seconds))
