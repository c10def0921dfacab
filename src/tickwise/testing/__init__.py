"""Help for a game's own tests. Failures are AssertionErrors that say why, in any test runner."""

from tickwise.exploration.api import explore
from tickwise.exploration.report import Exploration, Finding
from tickwise.testing.coverage import Coverage
from tickwise.testing.lifetimes import Lifetimes
from tickwise.testing.paths import assert_path, assert_paused, assert_state, run_until
from tickwise.testing.sweep import SweepFault, SweepReport, Tally, sweep
from tickwise.testing.synctest import synctest

__all__ = [
    "Coverage",
    "Exploration",
    "Finding",
    "Lifetimes",
    "SweepFault",
    "SweepReport",
    "Tally",
    "assert_path",
    "assert_paused",
    "assert_state",
    "explore",
    "run_until",
    "sweep",
    "synctest",
]
