"""The logic that generated charts use."""

import tickwise as tw


class Pay(tw.Event):
    amount: int = 1


class Marks(tw.Context):
    trail: int = 0


class Visit(tw.Memory):
    updates: int = 3


@tw.state
class Count:
    """Shows in the trail whether each region has memory of its own."""

    def update(self, visit: Visit) -> None:
        visit.updates += 1

    def exit(self, visit: Visit, marks: tw.Write[Marks]) -> None:
        marks.trail = (marks.trail * 31 + visit.updates) % 1000003
