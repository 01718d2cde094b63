"""How often simulated studies name a winner at the forecast's margin, and what stopping saves."""

import argparse
import json

from watched_studies import Layout, power_and_saving

from planwrite.study.statistics.power import detectable_margin

DESIGNS = [
    Layout(100, 5, 25, aspects=4),
    Layout(100, 5, 25, primary=True),
    Layout(100, 5, 5, aspects=4),
    Layout(50, 5, 38, comparisons=3, aspects=4),
    Layout(200, 3, 30, aspects=3),
    Layout(100, 3, 3),
    Layout(1000, 5, 5, aspects=4),
    Layout(20, 5, 10, aspects=4),
    Layout(30, 1, 6),
    Layout(20, 3, 15, stories=5),
    Layout(40, 3, 20, stories=4, writers=8),
    Layout(10, 5, 20, stories=4, writers=40),
]
_LARGER = 1.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    for layout in DESIGNS:
        found = {"design": str(layout), "margin": detectable_margin(layout.size, layout.tests)}
        if isinstance(margin := found["margin"], float):
            found["power"], found["saved"] = power_and_saving(layout, margin, runs)
            if _LARGER * margin < 0.7:
                found["saved_if_larger"] = power_and_saving(layout, _LARGER * margin, runs // 4)[1]
        print(json.dumps(found), flush=True)


if __name__ == "__main__":
    main()
