"""The parser's complaints, put in terms of what a person typed."""

import json
import re

import yaml

from tickwise.asset.model import Mark
from tickwise.asset.source import Source

_FORBIDDEN = re.compile("[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
# The parser ends a line at these, even a comment's, and YAML 1.2 and most editors do not.
_SEPARATOR = re.compile("[\x85\u2028\u2029]")
_JSON_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"?')
_SURROGATES = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_ESCAPE = re.compile(rf"({_SURROGATES})|\\.")
_NO_BREAK_SPACE = re.compile(r"^ *(?:- +)?(?:\w+:?|-)?\xa0", re.MULTILINE)
_LEADING_BLANKS = re.compile(r"(?<![^\r\n])[ \t]++")
_BLANK_LINE = re.compile(r"(?<![^\r\n])\t[ \t]*+(?![^\r\n])")
_C_COMMENT = re.compile(r"(?<!\S)/[/*]")
TAG_HINT = 'remove it; in a condition, write "not" for "!"'
MERGE_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)


def refuse_control_characters(source: Source) -> bool:
    """Reports the first character that YAML forbids, and says whether there is one."""
    found = _FORBIDDEN.search(source.text)
    if found:
        message = f"the character U+{ord(found[0]):04X} cannot stand in a text file"
        hint = "remove it, and save the file as UTF-8"
    elif found := _SEPARATOR.search(source.text):
        message = f"U+{ord(found[0]):04X} is a hidden line break, which editors read differently"
        hint = f"remove it, or write \\u{ord(found[0]):04x} inside double quotes"
    else:
        return False
    source.error("bad-encoding", message, source.mark_at(found.start()), hint)
    return True


def for_parser(text: str) -> str:
    """Respells what the parser refuses though it is valid, and moves no value.

    That is a tab which lays out JSON or stands on a blank line, and JSON's surrogate pairs.
    """
    is_json = text.lstrip().startswith("{")
    if "\t" in text:
        blanks = _LEADING_BLANKS if is_json else _BLANK_LINE
        text = blanks.sub(lambda found: " " * len(found[0]), text)
    if not is_json or not re.search(_SURROGATES, text):
        return text

    def join(escape: re.Match[str]) -> str:
        return "\\U{:08x}".format(ord(json.loads(f'"{escape[1]}"'))) if escape[1] else escape[0]

    return _JSON_STRING.sub(lambda string: _ESCAPE.sub(join, string[0]).ljust(len(string[0])), text)


def explain(error: yaml.MarkedYAMLError, source: Source) -> None:
    """Reports a syntax error by its likely cause."""
    message, mark, hint = _cause(error, source)
    if "nesting" in (error.problem or ""):
        # Newer parsers have a limit of their own, which they can meet while looking ahead.
        source.error("too-large", "lists and mappings are nested too deep", mark, "flatten them")
    else:
        source.error("yaml-syntax", message, mark, hint)


def _cause(error: yaml.MarkedYAMLError, source: Source) -> tuple[str, Mark, str]:
    text, problem, context = source.text, error.problem or "bad YAML", error.context or ""
    index = error.problem_mark.index if error.problem_mark else 0
    begun = error.context_mark.index if error.context_mark else index
    mark, opening = source.mark_at(index), source.mark_at(begun)
    line = source.lines[mark.line - 1]
    indent = line[: len(line) - len(line.lstrip())]
    if conflict := MERGE_CONFLICT.search(text):
        return "a merge conflict is unresolved", source.mark_at(conflict.start(), 7), "resolve it"
    if "alias" in context:
        hint = 'for every state write "any", for a group "Group.*"; quote other text'
        return 'a bare "*" begins a YAML alias', opening, hint
    if "anchor" in context:
        hint = 'use only the letters A to Z, digits, "-" and "_"; quote text that begins with "&"'
        return "the name of an anchor cannot have this character", mark, hint
    if "tag" in context:
        return 'a "!" begins a YAML tag', opening, TAG_HINT
    if "unexpected ':'" in problem:
        message = f'this ":" touches the "{text[index + 1]}" after it'
        return message, mark, "put a space after the colon"
    if "quoted scalar" in context and "escape" not in problem:
        return "this quote is never closed", opening, "close it"
    if "flow" not in context and ("\t" in indent or text[index : index + 1] == "\t"):
        tab = Mark(mark.line, line.index("\t") + 1)
        return "a tab is used for indentation", tab, "YAML needs spaces here"
    if comment := _c_comment(source, mark.line):
        return "YAML and JSON have no comments of this kind", comment, 'begin a comment with "#"'
    if space := _NO_BREAK_SPACE.search(text):
        place = source.mark_at(space.end() - 1)
        return "this is a no-break space, which YAML reads as a letter", place, "use a plain space"
    if line.startswith("```"):
        return "a Markdown fence is no part of YAML", Mark(mark.line, 1, 3), "remove this line"
    if "flow" in context and "node" not in context:
        hint = "close it, or put text that has any of , : [ ] { } in quotes"
        bracket = f'the "{text[begun : begun + 1]}" of line {opening.line}'
        return f"{bracket} needs a comma or its closing bracket here", mark, hint
    if "mapping values" in problem:
        return 'a ":" cannot stand here', mark, "check the indentation, or put the text in quotes"
    if "simple key" in context:
        return 'this key has no ":"', opening, 'write "key: value", with a space after the colon'
    hint = "line it up with the entries above" if "block" in context else ""
    return f"{problem} {context}".strip(), mark, hint


def _c_comment(source: Source, line: int) -> Mark | None:
    """JSON's first `//` or `/*` up to this line. It reads as text, so the error comes later."""
    if not source.text.lstrip().startswith(("{", "/")):
        return None
    for number in range(1, line + 1):
        bare = _JSON_STRING.sub(lambda string: "_" * len(string[0]), source.lines[number - 1])
        if found := _C_COMMENT.search(bare):
            return Mark(number, found.start() + 1, 2)
    return None
