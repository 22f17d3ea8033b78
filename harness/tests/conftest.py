from browser import chromium, page  # noqa: F401
from confining import bench, benches, unconfined  # noqa: F401
from workshop import _needed_tools, shop  # noqa: F401
