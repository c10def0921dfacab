"""The pure half of path finding: a task asks through an operation, and an event answers."""

import tickwise as tw

# Cells are numbered row by row. A path lists the cells to step on.
LONGEST = 32


class Place(tw.Context):
    cell: int = 0


class Route(tw.Context):
    length: int = 0
    walked: int = 0
    cells: tw.Array[int] = tw.array([0] * LONGEST)


class Search(tw.Operation):
    """Written on every tick in which an answer is wanted. No search has the ticket 0."""

    ticket: int = 0
    goal: int = 0


class PathFound(tw.Event):
    """`length` is 0 if there is no way."""

    ticket: int
    length: int
    cells: tw.Array[int] = tw.array([0] * LONGEST)


class Answer(tw.Intent):
    answered: int
    found_length: int
    found_cells: tw.Array[int] = tw.array([0] * LONGEST)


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
        route.length, route.walked = answer.found_length, 0
        for step in range(route.length):
            route.cells[step] = answer.found_cells[step]
        return tw.SUCCEEDED if route.length > 0 else tw.FAILED


@tw.task
def follow_path(route: tw.Write[Route], place: tw.Write[Place]) -> tw.Result | None:
    place.cell = route.cells[route.walked]
    route.walked += 1
    return tw.SUCCEEDED if route.walked == route.length else None
