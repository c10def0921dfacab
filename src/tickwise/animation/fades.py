"""One layer's plays and cross-fade: loading them from a row, what they show, and storing them."""

from math import inf

from tickwise.animation.blending import share_out, weight_of
from tickwise.animation.plays import is_at, load_play, start_play, store_play, time_of
from tickwise.animation.protocol import LAYER_SIZE
from tickwise.animation.routing import first_state
from tickwise.animation.tables import LayerRow, StateRow, TransitionRow
from tickwise.animation.work import (
    CURRENT,
    ENTER,
    EXITED,
    FADE,
    INCOMING,
    IS_FROZEN,
    MARKER,
    MAX_FROZEN,
    STILL_POSE,
    Play,
    Work,
)

# As many flicks as a float counts exactly: 147 days.
LONGEST_FADE = 2.0**53


def load_layer(work: Work, layer: LayerRow, clock: float) -> None:
    """Raises KeyError if the numbers name a state or a transition that the layer lacks."""
    numbers = work.numbers
    work.layer = layer
    work.at = at = layer.number * LAYER_SIZE
    work.has_begun = has_begun = numbers[at + CURRENT] != 0.0
    work.is_fading = has_begun and numbers[at + INCOMING] != 0.0
    work.is_frozen = False
    if work.is_fading:
        load_play(work, work.incoming, at + INCOMING, clock)
        work.way = layer.transition_with[numbers[at + FADE]]
        work.fade_length = numbers[at + FADE + 1]
        work.fade_elapsed = clock - numbers[at + FADE + 2]
        work.is_frozen = numbers[at + IS_FROZEN] != 0.0
    if has_begun:
        # The clock of a frozen play has stopped.
        load_play(work, work.current, at + CURRENT, 0.0 if work.is_frozen else clock)


def store_layer(work: Work, clock: float, stop: float, incoming_stop: float) -> float:
    """Returns how many flicks may pass before its plays get to these times or its fade ends.

    A still pose is in its place already.
    """
    numbers, at, idle = work.numbers, work.at, inf
    if work.is_frozen:
        store_play(work.current, numbers, at + CURRENT, 0.0, stop)
    else:
        idle = store_play(work.current, numbers, at + CURRENT, clock, stop)
    if work.is_fading:
        own = store_play(work.incoming, numbers, at + INCOMING, clock, incoming_stop)
        left = work.fade_length - work.fade_elapsed
        idle = min(idle, own if own < left else left)
        numbers[at + FADE] = work.way.key
        numbers[at + FADE + 1] = work.fade_length
        numbers[at + FADE + 2] = clock - work.fade_elapsed
        numbers[at + IS_FROZEN] = 1.0 if work.is_frozen else 0.0
    elif numbers[at + INCOMING] or numbers[at + STILL_POSE]:
        for place in range(
            at + INCOMING, at + (LAYER_SIZE if numbers[at + STILL_POSE] else STILL_POSE)
        ):
            numbers[place] = 0.0
    return idle


def begin(work: Work, state: StateRow, time: float, length: float, way: TransitionRow) -> None:
    """Fade to a new play of `state` over `length` flicks, interrupting any fade."""
    play = work.incoming
    if work.is_fading:
        _freeze(work)
        report(work, EXITED, play, time_of(play), 0)
    elif work.numbers[work.at + STILL_POSE]:
        _clear_still_pose(work)
    start_play(work, play, state, time)
    work.is_fading, work.way = True, way
    work.fade_length, work.fade_elapsed = length if length < LONGEST_FADE else LONGEST_FADE, 0.0
    report(work, ENTER, play, time_of(play), 0)
    for marker in play.leaf.markers:
        if is_at(marker, play.cursor):
            report(work, MARKER, play, play.cursor, marker.number)
    if not length or not work.has_begun:
        end_fade(work)


def end_fade(work: Work) -> None:
    if work.has_begun:
        report(work, EXITED, work.current, time_of(work.current), 0)
    work.current, work.incoming = work.incoming, work.current
    work.has_begun, work.is_fading, work.is_frozen = True, False, False


def report(work: Work, kind: int, play: Play, time: float, marker: int) -> None:
    if not work.layer.is_silent:
        work.reports.append((kind, work.layer.number, play.state.number, time, marker))


def report_crossings(work: Work) -> None:
    work.crossings.sort()
    for _, side, time, _, marker in work.crossings:
        report(work, MARKER, work.incoming if side else work.current, time, marker)
    work.crossings.clear()


def list_parts(work: Work) -> None:
    """Fill `work.parts`. Before its first step, a layer shows the start of its first state."""
    work.parts.clear()
    if work.is_fading:
        share = work.fade_elapsed / work.fade_length
        if work.is_frozen:
            numbers = work.numbers
            for part in range(MAX_FROZEN):
                at = work.at + STILL_POSE + 3 * part
                if numbers[at]:
                    work.parts.append(
                        (numbers[at], numbers[at + 1], numbers[at + 2] * (1.0 - share))
                    )
        else:
            _add_parts(work, work.current, 1.0 - share)
        _add_parts(work, work.incoming, share)
    elif work.has_begun:
        _add_parts(work, work.current, 1.0)
    elif len(work.layer.states):
        start_play(work, work.current, first_state(work), 0.0)
        _add_parts(work, work.current, 1.0)


def _add_parts(work: Work, play: Play, share: float) -> None:
    mix, time = work.layer.mixes[play.state.number], time_of(play)
    if len(mix.trees):
        share_out(work, mix)
    for leaf in mix.leaves:
        weight = weight_of(work, leaf) * share
        if leaf.clip and weight:
            if leaf.loop:
                phase = (leaf.offset + (-time if leaf.reverse else time)) % 1.0
            else:
                phase = min(max(1.0 - time if leaf.reverse else time, 0.0), 1.0)
            work.parts.append((leaf.clip, phase, weight))


def _freeze(work: Work) -> None:
    """Make a still pose of the heaviest parts, with the same weight in all."""
    list_parts(work)
    parts, ranked, terms, scale = work.parts, work.ranked, work.terms, 1.0
    ranked.clear()
    terms.clear()
    for place in range(len(parts)):
        ranked.append((-parts[place][2], place))
        terms.append(parts[place][2])
    if len(parts) > MAX_FROZEN:
        total = sum(terms)
        ranked.sort()
        terms.clear()
        for place in range(MAX_FROZEN):
            terms.append(-ranked[place][0])
        scale = total / sum(terms)
    _clear_still_pose(work)
    for place in range(min(len(parts), MAX_FROZEN)):
        clip, phase, weight = parts[ranked[place][1]]
        at = work.at + STILL_POSE + 3 * place
        work.numbers[at], work.numbers[at + 1], work.numbers[at + 2] = clip, phase, weight * scale
    work.is_frozen = True


def _clear_still_pose(work: Work) -> None:
    for place in range(work.at + STILL_POSE, work.at + LAYER_SIZE):
        work.numbers[place] = 0.0
