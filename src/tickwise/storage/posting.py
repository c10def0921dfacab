"""Puts into the mail what has been sent between two ticks."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np

from tickwise.layout.messages import HEADER_WORDS, KIND, TARGET
from tickwise.storage.delivery import withdraw
from tickwise.storage.inputs import PutBack, Send, SendMany, SendRun
from tickwise.storage.mail import NO_MAIL, Mail

# What the game has sent, what exits have emitted, and the rewinds of single actors.
Unposted: TypeAlias = Send | SendMany | SendRun | Mail | PutBack


def posted(mail: Mail, sends: Sequence[Unposted]) -> Mail:
    """`mail`, and then `sends` in their order."""
    if mail is NO_MAIL and len(sends) == 1:
        if isinstance(only := sends[0], Send):
            return Mail.of(only.event, [(only.actor, only.values)])
        if isinstance(only, SendRun | SendMany):
            return _as_mail(only)
    parts, count, rewound = [mail], len(mail), {}
    for event, group in groupby(sends, lambda s: s.event if isinstance(s, Send) else None):
        run: list[Any] = list(group)
        for part in [Mail.of(event, [(s.actor, s.values) for s in run])] if event else run:
            if isinstance(part, PutBack):
                rewound[part.actor] = count
            parts.append(_as_mail(part))
            count += len(parts[-1])
    return withdraw(Mail.joined(parts), rewound) if rewound else Mail.joined(parts)


def _as_mail(part: SendMany | SendRun | Mail | PutBack) -> Mail:
    if isinstance(part, SendRun):
        count = len(part.letters) // 2
        table = np.zeros((count, HEADER_WORDS), np.int64)
        if count == 1:
            table[0, TARGET] = part.letters[0]
            return Mail(tuple(part.events.values()), table)
        table[:, TARGET] = np.fromiter(part.letters[::2], np.int64, count)
        if len(part.events) > 1:
            kinds = {name: at for at, name in enumerate(part.events)}
            table[:, KIND] = np.fromiter(map(kinds.get, part.letters[1::2]), np.int64, count)
        return Mail(tuple(part.events.values()), table)
    if isinstance(part, SendMany):
        table = Mail.of(part.event, [(0, part.values)]).table.repeat(len(part.actors), axis=0)
        table[:, TARGET] = part.actors
        return Mail((part.event,), table)
    return part.mail if isinstance(part, PutBack) else part
