"""Fills the templates. A page carries its own style and script, so it opens from disk."""

from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from vidsum_core.base.text import clock, counted, duration, length_clock

_TEMPLATES = Path(__file__).with_name("templates")


def fill(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters.update(clock=clock, counted=counted, duration=duration, length_clock=length_clock)
    environment.globals["inline"] = _inline
    return environment


@cache
def _inline(*names: str) -> Markup:
    """Style sheets or scripts as they are, which spares compiling them as templates."""
    return Markup("\n".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names))
