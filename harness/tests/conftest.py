from audited import both_ways, in_bulk  # noqa: F401
from browser import chromium, page  # noqa: F401
from confining import bench, benches, unconfined  # noqa: F401
from workshop import pytest_runtest_setup, shop  # noqa: F401
