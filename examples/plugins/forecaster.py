"""A forecaster that smooths each series exponentially. See docs/plugins.md."""

import json
import sys

levels: dict[int, float] = {}
for line in sys.stdin.buffer:
    question = json.loads(line)
    series = question["series"]
    for observed in question["observed"]:
        levels[series] = 0.8 * observed["mean"] + 0.2 * levels.get(series, observed["mean"])
    print(json.dumps({"forecast": levels.get(series, 0)}), flush=True)
