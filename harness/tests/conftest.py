from browser import chromium, page  # noqa: F401
from confining import benches, bench, unconfined  # noqa: F401
from workshop import _needed_tools, shop  # noqa: F401
