"""The pure half of path finding: a task asks through an operation, and an event answers."""

import tickwise as tw

# Cells are numbered row by row. A path lists the cells to step on.
LONGEST = 32


class Place(tw.Context):
    cell: int = 0


class Route(tw.Context):
    cells: tw.List[int] = tw.up_to(LONGEST)


class Search(tw.Operation):
    """Written on every tick in which an answer is wanted. No search has the ticket 0."""

    ticket: int = 0
    goal: int = 0


class PathFound(tw.Event):
    """`cells` is empty if there is no way."""

    ticket: int
    cells: tw.List[int] = tw.up_to(LONGEST)


@tw.task
class FindPath:
    to: int

    class Asked(tw.Memory):
        ticket: int

    def enter(self, asked: Asked, tick: tw.Tick) -> None:
        # Each activation has its own ticket, so a late answer to an earlier one is ignored.
        asked.ticket = tick.number

    def update(
        self, asked: Asked, answers: tw.Inbox[PathFound], search: Search, route: tw.Write[Route]
    ) -> tw.Result | None:
        for answer in answers:
            if answer.ticket == asked.ticket:
                route.cells = answer.cells
                return tw.SUCCEEDED if route.cells else tw.FAILED
        search.ticket, search.goal = asked.ticket, self.to
        return None


@tw.task
def follow_path(route: tw.Write[Route], place: tw.Write[Place]) -> tw.Result | None:
    place.cell = route.cells.pop(0)
    return None if route.cells else tw.SUCCEEDED
