"""The visual editor: a page in the browser, and the local server behind it."""

from importlib.util import find_spec

from tickwise.data.errors import MissingExtraError

if not all(find_spec(module) for module in ("starlette", "uvicorn", "websockets")):
    raise MissingExtraError.of("the editor", "editor")

from tickwise.editor.app import Editor

__all__ = ["Editor"]
