"""Makes Ctrl-C wait for the end of a change that must not be left half done."""

# The public module turns every handler into an enum and back, which costs twenty times as much.
import _signal  # type: ignore[import-not-found]
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class _DeferringHandler:
    """Stands in for Python's own handler. A second Ctrl-C gets through, so a hang can be ended."""

    is_deferring = True
    is_pending = False

    def __call__(self, *_: object) -> None:
        # A debugger that has replaced this handler may put it back when its time is over.
        if self.is_pending or not self.is_deferring:
            self.is_deferring = self.is_pending = False
            raise KeyboardInterrupt
        self.is_pending = True


def uninterrupted(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """KeyboardInterrupt comes before the call or after it. A game's own handler is left alone."""

    @wraps(function)
    def call(*arguments: _Parameters.args, **named: _Parameters.kwargs) -> _Result:
        usual = _signal.default_int_handler
        if _signal.getsignal(_signal.SIGINT) is not usual:
            return function(*arguments, **named)
        handler = _DeferringHandler()
        try:
            _signal.signal(_signal.SIGINT, handler)
        except ValueError:
            # Only the main thread may set a handler, and only it is ever interrupted.
            handler.is_deferring = False
        try:
            return function(*arguments, **named)
        finally:
            if _signal.getsignal(_signal.SIGINT) is handler:
                _signal.signal(_signal.SIGINT, usual)
            handler.is_deferring = False
            if handler.is_pending:
                raise KeyboardInterrupt

    return call
