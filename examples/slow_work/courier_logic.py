"""The pure half of path finding: a task asks through an operation, and an event answers."""

import tickwise as tw

# Cells are numbered row by row. A route is one number, with a base-4 digit for each move.
WIDTH = 9
MOVES = (-1, 1, -WIDTH, WIDTH)
LONGEST = 31


class Place(tw.Context):
    cell: int = 0


class Route(tw.Context):
    length: int = 0
    moves: int = 0


class Search(tw.Operation):
    """Written on every tick in which an answer is wanted. No search has the ticket 0."""

    ticket: int = 0
    goal: int = 0


class PathFound(tw.Event):
    """`length` is 0 if there is no way."""

    ticket: int
    length: int
    moves: int


class Answer(tw.Intent):
    answered: int
    found_length: int
    found_moves: int


@tw.task
class FindPath:
    to: int

    class Asked(tw.Memory):
        ticket: int

    def enter(self, asked: Asked, tick: tw.Tick) -> None:
        # Each activation has its own ticket, so a late answer to an earlier one is ignored.
        asked.ticket = tick.number

    def update(
        self, asked: Asked, answer: Answer, search: Search, route: tw.Write[Route]
    ) -> tw.Result | None:
        if answer.answered != asked.ticket:
            search.ticket, search.goal = asked.ticket, self.to
            return None
        route.length, route.moves = answer.found_length, answer.found_moves
        return tw.SUCCEEDED if route.length > 0 else tw.FAILED


@tw.task
def follow_path(route: tw.Write[Route], place: tw.Write[Place]) -> tw.Result | None:
    place.cell += MOVES[route.moves % 4]
    route.length, route.moves = route.length - 1, route.moves // 4
    return tw.SUCCEEDED if route.length == 0 else None
