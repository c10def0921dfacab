"""A `tw.Inbox` in native code: one row's part of a span of events."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from tickwise.backends.native.kinds import InboxType, pack
from tickwise.backends.native.numbers import WHOLE


def _part(typing: Any, events: Any, start: Any, count: Any) -> Any:
    inbox = InboxType(events.element, events.family, writable=False)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        whole = context.make_helper(builder, events, args[0])
        data = builder.gep(whole.data, [builder.mul(args[1], WHOLE(events.element.stride))])
        return pack(context, builder, inbox, data=data, length=args[2], work=whole.work)

    return inbox(events, types.int64, types.int64), lower


part = intrinsic(_part)
