"""How often simulated studies with no true difference ever name a winner, when watched."""

import argparse
import json
from dataclasses import replace

from watched_studies import Layout, Leanings, false_winners

_USUAL = Leanings(title=0.7, pair=0.7, rater=0.5, writer=0.7)
_OPINIONATED = replace(_USUAL, rater=1.0)
DESIGNS = {
    "plain": (Layout(100, 5, 25), _USUAL),
    "raters in turn": (Layout(100, 5, 25, arrival="in turn"), _USUAL),
    "title by title": (Layout(100, 5, 25, arrival="by title"), replace(_USUAL, rater=0.2)),
    "four aspects": (Layout(60, 5, 20, aspects=4), _USUAL),
    "a primary test": (Layout(60, 5, 20, aspects=4, primary=True), _USUAL),
    "five stories a title": (Layout(20, 3, 15, stories=5), _USUAL),
    "40 writers, 4 titles": (Layout(4, 5, 20, stories=10, writers=40), _USUAL),
    "8 writers": (Layout(40, 3, 20, stories=4, writers=8), _USUAL),
    "writers on both sides": (Layout(30, 3, 20, stories=4, writers=12, both_write=True), _USUAL),
    "graded, with few ties": (Layout(100, 3, 20), replace(_USUAL, tie=0.1)),
    "uneven raters": (Layout(300, 5, 77, skew=1), _OPINIONATED),
    "uneven raters in turn": (Layout(100, 3, 20, skew=1, arrival="in turn"), _OPINIONATED),
    "8 very uneven raters": (Layout(200, 3, 8, skew=1.5), _USUAL),
    "3 raters": (Layout(100, 3, 3), _OPINIONATED),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    for name, (layout, leanings) in DESIGNS.items():
        ours, unguarded = false_winners(layout, leanings, runs)
        print(
            json.dumps({"design": name, "named": ours, "with_no_boundary": unguarded}), flush=True
        )


if __name__ == "__main__":
    main()
