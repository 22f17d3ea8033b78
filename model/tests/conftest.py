from workshop import _needed_tools, shop  # noqa: F401
