"""Parses the text of an expression or a statement. Nothing in it is ever evaluated."""

import ast
import re
from abc import ABC, abstractmethod

from tickwise.compiler.problems import AlreadyReportedError, Site

MAX_LENGTH = 10_000
MAX_DEPTH = 64
_TOO_DEEP = (
    "too-complex",
    f"this is nested more than {MAX_DEPTH} deep",
    "split it up, or move it into a @tw.condition",
)

# Spellings that people bring from other languages or from elsewhere in an asset.
_HABITS = (
    (re.compile(r"=>"), "write >="),
    (re.compile(r"=<"), "write <="),
    (re.compile(r"<>|!=="), "write !="),
    (re.compile(r"==="), "write =="),
    (re.compile(r"\b(AND|OR|NOT)\b"), "write it in small letters"),
    (re.compile(r"&&"), 'write "and" for &&'),
    (re.compile(r"\|\|"), 'write "or" for ||'),
    (re.compile(r"!(?!=)"), 'write "not" for !'),
    (re.compile(r"\$\w"), "an expression names a field without the $"),
    (re.compile(r"\b\d[\d.]*\s?(m?s|min|h)\b"), "an expression counts in seconds, with no unit"),
    (re.compile(r"(in_state|has_tag|seconds)\([\w.]+ +\w[\w. ]*\)"), "put the name in quotes"),
    (re.compile(r"\?.*:"), "write a if test else b"),
    (re.compile(r"\b(?:and|or|not)$"), "it is unfinished"),
)
_OF_MODE = {
    "eval": (re.compile(r"(?<![=!<>])=(?!=)"), "write == to compare"),
    "exec": (re.compile(r"\+\+|--"), "write += 1 or -= 1"),
}
# Text in quotes, and a keyword that opens a call, in which a habit's spelling is no mistake.
_HARMLESS = re.compile(r"""'[^']*'|"[^"]*"|(?<=\w\()\w+=(?![=<>])""")


class Parser(ABC):
    """The syntax of graphs and of animators. `code`, if given, is parsed in place of `written`.

    It has the same length, so that a node's place in one is its place in the other.
    """

    def __init__(self, written: str, code: str | None = None) -> None:
        self.written = written
        self._line = written.replace("\n", " ").replace("\r", " ")
        self._code = self._line if code is None else code
        self._bytes = None if self._code.isascii() else self._code.encode(errors="replace")

    @abstractmethod
    def failure(self, code: str, message: str, hint: str, *span: int) -> AlreadyReportedError:
        """Report an error in the whole text, or from one character to another."""

    def expression(self) -> ast.expr:
        tree = self._parse("eval")
        assert isinstance(tree, ast.Expression)
        return tree.body

    def statement(self) -> ast.stmt:
        tree = self._parse("exec")
        assert isinstance(tree, ast.Module)
        if len(tree.body) != 1:
            hint = "write a list, with one statement in each item"
            raise self.failure("bad-syntax", "expected exactly one statement", hint)
        return tree.body[0]

    def text(self, node: ast.expr | ast.stmt | ast.keyword) -> str:
        start, end = self.span(node)
        return self._line[start:end]

    def text_between(self, first: ast.expr, last: ast.expr) -> str:
        return self._line[self.span(first)[0] : self.span(last)[1]]

    def is_between_comparisons(self, node: ast.expr) -> bool:
        start, end = self.span(node)
        before, after = self._line[:start].rstrip(), self._line[end:].lstrip()
        return before.endswith(("<", ">", "=")) and after.startswith(("<", ">", "=", "!"))

    def name(self, node: ast.Name | ast.Attribute | ast.keyword) -> str:
        """An identifier as it was spelt. Python's parser would turn a micro sign into a mu."""
        if isinstance(node, ast.keyword):
            return self.text(node).partition("=")[0].strip()
        return self.text(node).rpartition(".")[2].strip()

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        start, end = node.col_offset, node.end_col_offset or 0
        if self._bytes is None:
            return start, end
        return len(self._bytes[:start].decode()), len(self._bytes[:end].decode())

    def _parse(self, mode: str) -> ast.AST:
        if not self._line:
            raise self.failure("bad-syntax", "this is empty", "fill it in, or remove the key")
        try:
            return ast.parse(self._code, "<asset>", mode)
        except (RecursionError, MemoryError):
            raise self.failure(*_TOO_DEEP) from None
        except SyntaxError as error:
            if "too many nested" in error.msg:
                raise self.failure(*_TOO_DEEP) from None
            column = min(error.offset or len(self._line), len(self._line)) - 1
            raise self._unreadable(column, mode) from None
        except ValueError:
            raise self._unreadable(0, mode) from None

    def _unreadable(self, column: int, mode: str) -> AlreadyReportedError:
        code = _HARMLESS.sub(lambda part: " " * len(part[0]), self._code)
        hint = "it is written as in Python"
        if mode == "exec" and "\n" in self.written:
            hint = "write a list, with one statement in each item"
        elif code.count("(") > code.count(")"):
            hint = "close the bracket; inside {...} or [...], text with a comma needs quotes"
        end = column + 1
        for pattern, advice in (*_HABITS, _OF_MODE[mode]):
            if match := pattern.search(code):
                (column, end), hint = match.span(), advice
                break
        what = "an expression" if mode == "eval" else "a statement"
        message = f'cannot read "{shorten(self._line)}" as {what}'
        return self.failure("bad-syntax", message, hint, column, end)


class Snippet(Parser):
    """One piece of source, which can say where each of its nodes is in the asset."""

    def __init__(self, written: object, site: Site) -> None:
        if not isinstance(written, str | int | float):
            raise site.failure("bad-syntax", "expected the text of an expression")
        super().__init__(str(written).strip())
        self.site = site
        if len(self.written) > MAX_LENGTH:
            message = f"this is {len(self.written):,} characters long; the limit is {MAX_LENGTH:,}"
            raise site.failure("too-complex", message, "move it into a @tw.condition or a state")
        if "#" in self.written and "\n" in self.written:
            hint = "put the comment above the key"
            raise site.failure("bad-syntax", "a comment cannot stand between these lines", hint)

    def at(self, node: ast.expr | ast.stmt | ast.keyword) -> Site:
        return self.site.part(self.written, *self.span(node))

    def failure(self, code: str, message: str, hint: str, *span: int) -> AlreadyReportedError:
        site = self.site.part(self.written, *span) if span else self.site
        return site.failure(code, message, hint)


def too_deep(site: Site) -> AlreadyReportedError:
    return site.failure(*_TOO_DEEP)


def shorten(text: str) -> str:
    return text if len(text) <= 60 else text[:57] + "..."
