"""The template engine for HTML pages. It escapes all text that a user or a linker wrote."""

from pathlib import Path

import jinja2

from linkspec.report.text import printable

TEMPLATES = Path(__file__).parent / "templates"


def environment(*folders: Path) -> jinja2.Environment:
    """Looks for templates in the folders, and then in `TEMPLATES`, which has the shared theme."""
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
    """Escapes control characters and invalid Unicode. Jinja itself escapes only markup."""
    is_text = isinstance(value, str) and not hasattr(value, "__html__")
    return printable(str(value)) if is_text else value
