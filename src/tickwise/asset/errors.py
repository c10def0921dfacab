"""The ways in which an edit is refused."""

from tickwise.data.errors import TickwiseError


class EditError(TickwiseError, ValueError):
    """An edit was refused. Nothing changed, and there is no undo step."""


class InitialStateError(EditError):
    """Deleting `state` would leave `parent` with no initial state. All three hold ids.

    Name one of `candidates` as a successor or, if there are none, allow a draft.
    """

    def __init__(self, message: str, state: str, parent: str, candidates: tuple[str, ...]) -> None:
        super().__init__(message, state, parent, candidates)
        self.state = state
        self.parent = parent
        self.candidates = candidates

    def __str__(self) -> str:
        return str(self.args[0])


class ChangedOnDiskError(EditError):
    """A save would overwrite content that this document has not read."""
