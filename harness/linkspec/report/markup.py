"""Templates for pages. Whatever a user or a linker wrote stays text in them."""

from pathlib import Path

import jinja2

from linkspec.report.text import printable

TEMPLATES = Path(__file__).parent / "templates"


def environment(*folders: Path) -> jinja2.Environment:
    """Templates are looked for in the folders, and then beside `theme.css`, which pages share."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def _shown(value: object) -> object:
    """Autoescaping deals with markup, and this with control characters and broken Unicode."""
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return printable(str(value)) if is_text else value
