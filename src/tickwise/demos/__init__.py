"""Small programs that show Tickwise at work. `tickwise demo NAME` starts one."""

from types import MappingProxyType

# Each name is a package here with `run(options: frame.Options) -> dict`, which gives its summary.
DEMOS = MappingProxyType(
    {
        "guards": "Thousands of guards, coloured by state, react to the mouse.",
        "brawler": "A sprite fighter whose combo is timed by markers. Hold R to rewind.",
    }
)
