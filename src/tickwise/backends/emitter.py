"""Writes the IR out as Python source, once the passes have left only what Python can say."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from tickwise.codegen import ir
from tickwise.codegen.ir import Block, Operand
from tickwise.codegen.names import Namer
from tickwise.data.fields import Scalar

_INDENT = "    "
_MOST_LISTED = 8
# How tightly each kind of expression binds. 0 is a conditional or a lambda.
_LEVELS = {"or": 1, "and": 2, "not": 3, **dict.fromkeys(ir.COMPARISONS, 4), "|": 5, "&": 6}
_LEVELS |= {"+": 7, "-": 7, "*": 8, "/": 8, "//": 8, "%": 8}
_LEVELS["in"] = _LEVELS["=="]
_ATOM = 9


class Module:
    """`source`, and what each of its global names stands for."""

    def __init__(self, functions: Iterable[ir.Function]) -> None:
        self.tables: dict[str, tuple[Scalar, ...]] = {}
        self.constants: dict[str, Any] = {}
        self.callbacks: dict[str, Callable[..., Any]] = {}
        # Each builds a frozen object that has the methods of a class, and these attributes.
        self.bundles: dict[str, tuple[type, tuple[str, ...]]] = {}
        self._names: dict[Hashable, str] = {}
        self._namer = Namer(set())
        self.source = "\n\n\n".join("\n".join(self._lines(each)) for each in functions) + "\n"

    def _suite(self, head: str, block: Block) -> list[str]:
        lines = [line for statement in block for line in self._lines(statement)]
        return [f"{head}:", *(_INDENT + line for line in lines or ["pass"])]

    def _lines(self, node: ir.Node) -> list[str]:
        text, listed = self._text, self._listed
        match node:
            case ir.Assign(target, value, operator):
                return [f"{text(target)} {operator}= {text(value)}"]
            case ir.If(test, then, otherwise):
                lines = self._suite(f"if {text(test)}", then)
                if len(otherwise) == 1 and isinstance(otherwise[0], ir.If):
                    first, *rest = self._lines(otherwise[0])
                    return [*lines, f"el{first}", *rest]
                return [*lines, *self._suite("else", otherwise)] if otherwise else lines
            case ir.Do(call):
                return [text(call)]
            case ir.Return(value):
                return [f"return {text(value)}"]
            case ir.Break() | ir.Continue():
                return [type(node).__name__.lower()]
            case ir.For(counter, bounds, body):
                return self._suite(f"for {counter.name} in range({listed(bounds)})", body)
            case ir.ForEach(names, iterator, body):
                return self._suite(f"for {listed(names.items)} in {text(iterator)}", body)
            case ir.Loop([ir.If(ir.Unary("not", test), [ir.Break()], []), *body]):
                return self._suite(f"while {text(test)}", body)
            case ir.Loop(body):
                return self._suite("while True", body)
            case ir.CopyBytes(target, source, size):
                into, out_of = self._bytes(*target, size), self._bytes(*source, size)
                return [f"{into}{'' if target[1] else '[:]'} = {out_of}"]
            case ir.Heading(subject, numbers):
                more = f" and {len(numbers) - _MOST_LISTED} more" * (len(numbers) > _MOST_LISTED)
                return [f"# {subject} {listed(numbers[:_MOST_LISTED])}{more}"]
            case ir.Function(name, parameters, body):
                return self._suite(f"def {name}({listed(parameters)})", body)
        raise AssertionError(node)

    def _bytes(self, array: ir.Expr, start: ir.Expr | None, size: int) -> str:
        part = f"[{self._text(start)} : {self._text(start + size)}]" if start else ""
        return self._text(array) + part

    def _listed(self, values: Iterable[Operand]) -> str:
        return ", ".join(map(self._text, values))

    def _text(self, value: Operand, least: int = 0) -> str:
        """In brackets, unless it binds at least as tightly as `least`."""
        text, level = self._text, _ATOM
        match value:
            case ir.Local(name) | ir.Symbol(name):
                written = name
            case ir.Member(owner, name):
                written = f"{text(owner, _ATOM)}.{name}"
            case ir.Const():
                written = self.name_of(value)
            case ir.Index(array, index):
                written = f"{text(array, _ATOM)}[{text(index)}]"
            case ir.Call(function, arguments):
                written = f"{text(function, _ATOM)}({self._listed(arguments)})"
            case ir.Binary(operator, left, right):
                level = _LEVELS[operator]
                first = text(left, level + (level == _LEVELS["=="]))
                written = f"{first} {operator} {text(right, level + 1)}"
            case ir.Logical(operator, parts):
                level = _LEVELS[operator]
                written = f" {operator} ".join([text(part, level) for part in parts])
            case ir.Unary("not", operand):
                written, level = f"not {text(operand, _ATOM)}", _LEVELS["not"]
            case ir.Unary("-", operand):
                written = f"-{text(operand, _ATOM)}"
            case ir.Select(test, then, otherwise):
                written, level = f"{text(then, 1)} if {text(test, 1)} else {text(otherwise)}", 0
            case ir.Lambda(inner):
                written, level = f"lambda: {text(inner)}", 0
            case ir.Keyword(name, inner):
                written = f"{name}={text(inner)}"
            case ir.Pack(items):
                written = f"({self._listed(items)}{',' * (len(items) == 1)})"
            case ir.Config(_, _, values):
                written = f"{self.name_of(value)}({text(ir.Pack(values))})"
            case _:
                assert not isinstance(value, ir.Node)
                written = repr(value)
        return written if level >= least else f"({written})"

    def name_of(self, constant: ir.Const | ir.Config) -> str:
        """What the source calls a constant, or the builder of a config object."""
        if isinstance(constant, ir.Config):
            bundle = (constant.cls, tuple(constant.names))
            return self._named(bundle, f"{constant.cls.__name__}_with", self.bundles, bundle)
        value, label, key = constant.value, constant.label, constant.key
        if isinstance(constant, ir.Callback):
            label = value.__qualname__.rpartition(">.")[2].replace(".", "_")
            return self._named(key, f"call_{label}", self.callbacks, value)
        if value is None or type(value) in (bool, int, float):
            return repr(value)
        home = self.tables if ir.type_of(constant) else self.constants
        return self._named(key, label, home, value)

    def _named(self, key: Hashable, label: str, home: dict[str, Any], value: object) -> str:
        if key not in self._names:
            self._names[key] = self._namer.fresh(label)
            home[self._names[key]] = value
        return self._names[key]
