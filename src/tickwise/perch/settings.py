"""What kind of creature it is."""

from dataclasses import dataclass, fields

import tickwise as tw
from tickwise.perch import checks

_MAY_BE_ZERO = ("roam_min", "roam_max", "dwell_min", "dwell_max", "cooldown", "patience")
_IN_ORDER = (("roam_min", "roam_max"), ("dwell_min", "dwell_max"), ("braking", "acceleration"))


@dataclass(frozen=True, kw_only=True)
class Settings(tw.Context):
    """In metres and seconds. Each creature has its own copy, as context fields."""

    radius: float = 0.12
    leg_length: float = 0.12
    speed: float = 6.0
    acceleration: float = 30.0
    braking: float = 4.0
    search_radius: float = 15.0
    escape_distance: float = 1.5
    roam_min: float = 4.0
    roam_max: float = 10.0
    dwell_min: float = 4.0
    dwell_max: float = 12.0
    cooldown: float = 1.0
    touchdown_time: float = 0.4
    patience: float = 0.5
    needs_tags: int = 0
    shuns_tags: int = 0
    auto_land: bool = True

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if field.type is float:
                checks.size(name, value, may_be_zero=name in _MAY_BE_ZERO)
            elif field.type is int:
                checks.tags(name, value)
            elif not isinstance(value, bool):
                raise TypeError(f"{name} must be True or False, not {value!r}")
        for lower, upper in _IN_ORDER:
            low, high = getattr(self, lower), getattr(self, upper)
            if low > high:
                raise ValueError(f"{lower} ({low}) cannot be more than {upper} ({high})")
        if both := self.needs_tags & self.shuns_tags:
            raise ValueError(f"needs_tags and shuns_tags share {both}, so no slot could suit")
