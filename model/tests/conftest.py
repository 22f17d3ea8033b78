from workshop import pytest_runtest_setup, shop  # noqa: F401
