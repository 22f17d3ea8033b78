from confining import _benches, bench, unconfined  # noqa: F401
from workshop import _needed_tools, shop  # noqa: F401
