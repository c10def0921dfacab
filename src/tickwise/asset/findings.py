"""What the report on any kind of asset has."""

from tickwise.data.diagnostics import Diagnostic, counted


class Findings:
    """It is true unless one of its `diagnostics` is an error."""

    __slots__ = ()
    diagnostics: tuple[Diagnostic, ...]

    @property
    def ok(self) -> bool:
        return not self.errors

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.severity == "error")

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return tuple(each for each in self.diagnostics if each.severity == "warning")

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics)) or "no problems"

    def __repr__(self) -> str:
        counts = counted(len(self.errors), "error"), counted(len(self.warnings), "warning")
        return f"<{type(self).__name__}: {', '.join(counts)}>"
