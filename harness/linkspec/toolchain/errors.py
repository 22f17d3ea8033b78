"""The two ways in which a case's inputs cannot be built. Neither is the linker's fault."""


class MissingTool(Exception):
    """The case is skipped."""

    def __init__(self, tool: str, package: str = "") -> None:
        super().__init__(tool, package)
        self.tool = tool
        self.package = package

    def __str__(self) -> str:
        remedy = f" (Debian package: {self.package})" if self.package else ""
        return f"{self.tool} is not installed{remedy}"


class BuildError(Exception):
    """The compiler or `ar` refused, in these words. The case is an error."""
