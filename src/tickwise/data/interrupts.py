"""Makes Ctrl-C wait for the end of a change that must not be left half done."""

# The public module turns every handler into an enum and back, which costs twenty times as much.
import _signal  # type: ignore[import-not-found]
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class _Holder:
    """Stands in for Python's own handler. A second Ctrl-C gets through, so a hang can be ended."""

    is_holding = True
    is_due = False

    def __call__(self, *_: object) -> None:
        # A debugger that has replaced this handler may put it back when its time is over.
        if self.is_due or not self.is_holding:
            self.is_holding = self.is_due = False
            raise KeyboardInterrupt
        self.is_due = True


def uninterrupted(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """KeyboardInterrupt comes before the call or after it. A game's own handler is left alone."""

    @wraps(function)
    def call(*arguments: _Parameters.args, **named: _Parameters.kwargs) -> _Result:
        usual = _signal.default_int_handler
        if _signal.getsignal(_signal.SIGINT) is not usual:
            return function(*arguments, **named)
        holder = _Holder()
        try:
            _signal.signal(_signal.SIGINT, holder)
        except ValueError:
            # Only the main thread may set a handler, and only it is ever interrupted.
            holder.is_holding = False
        try:
            return function(*arguments, **named)
        finally:
            if _signal.getsignal(_signal.SIGINT) is holder:
                _signal.signal(_signal.SIGINT, usual)
            holder.is_holding = False
            if holder.is_due:
                raise KeyboardInterrupt

    return call
