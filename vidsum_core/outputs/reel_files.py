"""Writing a reel at the top of the output folder. An earlier one stays whole until the new one is ready."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from vidsum_core.base.atomic import unfinished_path
from vidsum_core.base.keys import key_of
from vidsum_core.base.machine import usable_cores
from vidsum_core.editing.edit import Edit
from vidsum_core.editing.film import Reel
from vidsum_core.outputs.encode import encode_edit
from vidsum_core.outputs.exports.files import export_files
from vidsum_core.outputs.folder import render_extras
from vidsum_core.outputs.pages.reel_page import ReelSource, reel_page_files
from vidsum_core.outputs.reel_record import ReelRecord
from vidsum_core.settings import ReelOptions


@dataclass(frozen=True)
class ChosenReel:
    edit: Edit
    reel: Reel  # its clips are the edit's parts


def write_reel_files(
    chosen: ChosenReel, sources: Sequence[ReelSource], options: ReelOptions, record: ReelRecord
) -> list[str]:
    """The caller holds the record. Returns the new names of the user's files that had to make way."""
    out, film, reel = options.out, f"{options.name}.mp4", chosen.reel
    shown = [(clip.content, clip.start_seconds, clip.end_seconds) for clip in reel.clips]
    extras = [render_extras(footage) for footage, _ in chosen.edit.passes()]
    key = key_of(shown, chosen.edit.canvas, reel.chapters, extras)
    is_same = key == record.render_key
    has_film = is_same and not options.redo and record.are_present(out, [film])
    files = export_files(chosen.edit, options.export_formats, options.path_map, options.name)
    files[f"{options.name}.json"] = reel.model_dump_json(indent=1).encode()
    shown_film = film if options.video or has_film else None
    files = (
        reel_page_files(reel, chosen.edit, sources, shown_film, files, (out / "index.html").exists()) | files
    )
    with ExitStack() as stack:
        names = [film] * (options.video and not has_film) + list(files)
        written = {name: stack.enter_context(unfinished_path(record.workshop(out))) for name in names}
        if film in written:
            stamps = {footage.file: footage.file.stamp() for footage, _ in chosen.edit.passes()}
            encode_edit(chosen.edit, written[film], usable_cores())
            for file, stamp in stamps.items():
                file.check_unchanged(stamp)
        for name, content in files.items():
            written[name].write_bytes(content)
        record.inputs_key = record.render_key = None
        if not is_same:  # what is not made again would tell of another film
            record.retire(out, record.files.keys() - written.keys())
        made_way = record.place(out, written)
    record.render_key = key
    return made_way
