"""storyboard.jpg: the stills of a summary on one sheet, each with its time."""

import io
import math
from collections.abc import Sequence
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from vidsum_core.base.text import clock
from vidsum_core.store.stills import Still

_PAPER, _INK, _FAINT_INK = (22, 21, 20), (240, 237, 232), (160, 155, 148)
_MARGIN_PX, _GAP_PX, _HEADING_PX, _CAPTION_PX = 24, 12, 44, 38
_WIDEST_SHEET_PX = 2600
_SHEET_ASPECT = 1.5


def storyboard_jpeg(stills: Sequence[Still], title: str, subtitle: str) -> bytes:
    width, height = Image.open(io.BytesIO(stills[0].jpeg)).size
    columns = _columns(len(stills), width / (height + _CAPTION_PX))
    # A JPEG decodes at a half or a quarter of its size for less than it costs whole.
    while columns * width > _WIDEST_SHEET_PX:
        width, height = math.ceil(width / 2), math.ceil(height / 2)
    across, down = width + _GAP_PX, height + _CAPTION_PX
    rows = math.ceil(len(stills) / columns)
    top = _MARGIN_PX + _HEADING_PX
    sheet = Image.new("RGB", (2 * _MARGIN_PX + columns * across - _GAP_PX, top + rows * down + 12), _PAPER)
    pen = ImageDraw.Draw(sheet)
    _write_heading(pen, sheet.width, title, subtitle)
    for index, still in enumerate(stills):
        x, y = _MARGIN_PX + index % columns * across, top + index // columns * down
        picture = Image.open(io.BytesIO(still.jpeg))
        picture.draft("RGB", (width - 1, height - 1))
        sheet.paste(picture.resize((width, height)), (x, y))
        pen.text((x, y + height + 7), clock(still.time_seconds), _INK, _font(16))
    jpeg = io.BytesIO()
    sheet.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def _columns(count: int, tile_aspect: float) -> int:
    """Near the shape of a screen, with few empty places in the last row."""

    def misfit(columns: int) -> float:
        rows = math.ceil(count / columns)
        return abs(math.log(columns * tile_aspect / rows / _SHEET_ASPECT)) + 4 * (rows * columns / count - 1)

    return min(range(1, count + 1), key=misfit)


def _write_heading(pen: ImageDraw.ImageDraw, sheet_width: int, title: str, subtitle: str) -> None:
    baseline, right = _MARGIN_PX + 20, sheet_width - _MARGIN_PX
    room = right - _MARGIN_PX - pen.textlength(subtitle, _font(16)) - _MARGIN_PX
    # Pillow's own font has ASCII only, and no title is better than a row of boxes.
    if title.isascii() and pen.textlength(title, _font(22)) <= room:
        pen.text((_MARGIN_PX, baseline), title, _INK, _font(22), anchor="ls")
        pen.text((right, baseline), subtitle, _FAINT_INK, _font(16), anchor="rs")
    else:
        pen.text((_MARGIN_PX, baseline), subtitle, _FAINT_INK, _font(16), anchor="ls")


@cache
def _font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size_px)
