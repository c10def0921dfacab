"""Small programs that show Tickwise at work. `tickwise demo NAME` starts one."""

from types import MappingProxyType

# Each name is a package here with `run(options: frame.Options) -> dict`, which gives its summary,
# and `playback_logic()`, so that the package serves as the logic of a recording.
DEMOS = MappingProxyType(
    {
        "guards": "Thousands of guards, coloured by state, react to the mouse.",
        "brawler": "A sprite fighter whose combo is timed by markers. Hold R to rewind.",
        "perch": "Birds land on wires, branches and a boat. Click to scare them; drag the balloon.",
        "village": "Villagers choose by utility, share benches, and drop it all for a wolf.",
        "duel": "Two processes fight over a bad network, predicting and rolling back.",
        "runner": "An endless runner whose screens are one graph. Save it, load it, rewind it.",
        "boss": "A bullet-pattern fight written as scripts. Rewind, save or edit it in mid-volley.",
    }
)
