"""Lets `pytest specs/` run the specs, one test for each case and linker."""

pytest_plugins = ["linkspec.pytest_plugin"]
