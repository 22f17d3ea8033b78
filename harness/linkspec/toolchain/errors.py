"""The two ways in which a case's inputs cannot be built. Neither is the linker's fault."""


class MissingTool(Exception):
    """A tool or a library is not installed, so the case is skipped."""

    def __init__(self, tool: str, package: str = "") -> None:
        super().__init__(tool, package)
        self.tool = tool
        self.package = package

    def __str__(self) -> str:
        remedy = f" (Debian package: {self.package})" if self.package else ""
        return f"{self.tool} is not installed{remedy}"


class BuildError(Exception):
    """A tool failed or cannot be used, so the case is an error."""
