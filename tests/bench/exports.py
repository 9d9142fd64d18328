"""Exports of a million calls on a timeline, and the HTML page of a million nodes."""
import os
import random
from pathlib import Path
from typing import Iterator

from bench import Row, best_seconds, command
from support import TREEPROF, treeprof
from support.synthetic import NO_NODE, Event, Node, Thread, write, write_random

MILLION = 1_000_000
TIMELINE_FORMS = ["perfetto", "chrome", "flamechart", "otlp", "speedscope --time-order",
                  "csv --time-order", "svg --time-order", "html"]


def write_timeline(path: Path) -> Path:
    """Requests of 100 calls each, ten deep, with a record on each request."""
    chance = random.Random(1)
    chain = [Node("request_step_9", 1)]
    while len(chain) < 10:
        chain.insert(0, Node(f"request_step_{9 - len(chain)}", 1, children=[chain[0]]))
    events: list[Event] = []
    for request in range(MILLION // 100):
        start, root = request * 100_000, len(events)
        events.append(Event(start, 99_500, 90_000, chain[0], NO_NODE))
        events.append(Event(start, parent=root, kind="record", name="id", value=request))
        for step in range(11):
            for depth in range(1, 10):
                wall = 8_900 - 200 * depth - chance.randrange(100)
                parent = root if depth == 1 else len(events) - 1
                events.append(Event(start + 9_000 * step + 50 * depth, wall, wall, chain[depth],
                                    parent))
    return write(path, Thread([chain[0]], events=events))


def rows() -> Iterator[Row]:
    timeline = write_timeline(Path("timeline.treeprof"))
    with open(os.devnull, "wb") as nowhere:
        seconds = best_seconds({
            form: command(TREEPROF, "export", "--format", *form.split(), timeline, stdout=nowhere)
            for form in TIMELINE_FORMS}, repeats=3)
    for form in TIMELINE_FORMS:
        yield Row(f"Export of a million calls, `{form}`", seconds[form], "s", at_most=2)

    tree = write_random(Path("tree.treeprof"), MILLION, threads=4)
    for what, profile in (("nodes", tree), ("calls", timeline)):
        page = treeprof("export", "--format", "html", profile).stdout_bytes
        yield Row(f"HTML page of a million {what}", len(page) / MILLION, "MB", at_most=10)
