"""Sealed profiles with chosen figures, written from docs/format.md without the product's code.

    write(path, Process([Thread([Node("main", 10, children=[Node("work", 90, calls=3)])])]))
    write(path, Node("main", 10))            # the same for one thread of one process
    write_random(path, nodes=1_000_000)

Or from a shell: python3 tests/support/synthetic.py OUT [NODES [SEED]]
"""

from __future__ import annotations

import itertools
import random
import struct
import sys
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, Sequence, Union

Text = Union[str, bytes, None]
Value = Union[int, float, str, bytes, bytearray, None]  # bytearray is the type `bytes`.

NO_NODE = 2**32 - 1
NO_TIME = 2**64 - 1
CALLS_INEXACT, ESTIMATED, LOWER_BOUND, ANNOTATED = 1, 2, 4, 8
SELF_ESTIMATED = 256
HEADER = struct.Struct("<8sIIQ16sQII")
SECTION = struct.Struct("<IIQQ")
# The bytes that records have gained since the first release, whose layouts these are.
ADDED_BYTES = {"processes": 40}
LAYOUTS = {
    name: struct.Struct(layout)
    for name, layout in {
        "processes": "<Ii4I8Q",
        "attributes": "<4IQ",
        "threads": "<11I",
        "nodes": "<4I10Q",
        "amounts": "<4IQ",
        "records": "<4IQ",
        "lines": "<4I3Q",
        "locks": "<4I3Q",
        "events": "<4B2I3Q",
        "symbols": "<6IQ8x",
        "texts": "<I",
        "text_bytes": "<B",
    }.items()
}
THREAD_SECTIONS = ("nodes", "amounts", "records", "lines", "locks", "events")
_pids = itertools.count(100)


@dataclass
class Lock:
    name: Text
    wait: int
    held: bool = False
    contentions: int = 1
    address: int = 0x1000
    kind: str = "mutex"


@dataclass(eq=False)
class Node:
    """`wall` and `wait` are self times, in nanoseconds."""

    name: Text
    wall: int = 0
    wait: int = 0
    calls: int = 1
    children: Sequence[Node] = ()
    kind: str = "function"
    file: Text = "/src/app.c"
    line: int = 1
    module: Text = "/bin/app"
    address: int = 0
    tag: Value = None
    flags: int = 0
    timed_calls: int | None = None
    samples: int = 0
    untimed_wall: int = 0
    min: int = NO_TIME
    max: int = 0
    overhead: int = 0
    metrics: dict[str, int] = field(default_factory=dict)
    counters: dict[str, int] = field(default_factory=dict)
    latency: dict[int, int] = field(default_factory=dict)  # Duration: calls.
    records: Sequence[tuple[Text, Value]] = ()
    lines: Sequence[tuple[Text, int, int, int]] = ()  # File, line, samples, wall.
    locks: Sequence[Lock] = ()


@dataclass
class Event:
    """A call of `node`, or another `kind` of event. `parent` is an index among the events."""

    start: int
    wall: int = 0
    cpu: int = 0
    node: Node | None = None
    parent: int = NO_NODE
    kind: str = "call"
    flags: int = 0
    name: Text = None
    unit: Text = None
    value: Value = None


@dataclass
class Thread:
    roots: Sequence[Node]
    name: Text = "app"
    tid: int = 100
    fiber: bool = False
    merged: int = 1
    events: Sequence[Event] = ()


@dataclass
class Process:
    """Each gets a pid of its own, since readers keep one copy of the same process."""

    threads: Sequence[Thread]
    pid: int = field(default_factory=lambda: next(_pids))
    rank: int = -1
    run: str = "0123456789abcdef"
    host: Text = "host"
    command: Sequence[Text] = ("./app",)
    mode: str = "exact"
    sample: str | None = None
    complete: bool = True
    resets: int = 0
    started: int = 1_700_000_000 * 10**9
    duration: int = 0
    peak_rss: int = 0
    hook_ps: tuple[int, int] = (0, 0)
    metrics: Sequence[str] = ()
    warnings: Sequence[Text] = ()
    metadata: dict[str, str] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)


def latency_bucket(ns: int) -> int:
    shift = max(ns.bit_length() - 4, 0)
    return shift * 8 + (ns >> shift)


def with_checksum(data: bytes | bytearray) -> bytes:
    """Makes an edited file pass the checksum, so that the reader meets the edit."""
    blank = bytes(data[: HEADER.size - 4]) + bytes(4) + bytes(data[HEADER.size:])
    return blank[: HEADER.size - 4] + struct.pack("<I", zlib.crc32(blank)) + blank[HEADER.size:]


class Writer:
    """`padding` lengthens records and adds an unknown section, as a later version might."""

    def __init__(self, padding: int = 0) -> None:
        self.padding = padding
        self.sections = {name: bytearray() for name in LAYOUTS}
        self.counts = dict.fromkeys(LAYOUTS, 0)
        self.texts: dict[bytes, int] = {}
        self.symbols: dict[tuple[int, ...], int] = {}
        self.processes: list[Process] = []

    def put(self, section: str, *fields: int) -> None:
        self.sections[section] += LAYOUTS[section].pack(*fields) + self.tail(section)
        self.counts[section] += 1

    def tail(self, section: str) -> bytes:
        return bytes(ADDED_BYTES.get(section, 0)) + b"\xee" * self.padding if self.padding else b""

    def text(self, text: Text) -> int:
        if text is None:
            return 0
        raw = text.encode() if isinstance(text, str) else bytes(text)
        if raw not in self.texts:
            self.texts[raw] = len(self.texts) + 1
            self.put("texts", len(raw))
            self.sections["text_bytes"] += raw
            self.counts["text_bytes"] += len(raw)
        return self.texts[raw]

    def datum(self, value: Value) -> tuple[int, int]:
        if value is None:
            return 0, 0
        if isinstance(value, int):
            return (1 if value < 2**63 else 2), value % 2**64
        if isinstance(value, float):
            return 3, int.from_bytes(struct.pack("<d", value), "little")
        if isinstance(value, bytearray):
            return 5, self.text(bytes(value))
        return 4, self.text(value)

    def symbol(self, node: Node) -> int:
        kind = ("function", "span", "sampled", "marker", "wrapped", "region").index(node.kind)
        name, module, file = map(self.text, (node.name, node.module, node.file))
        fields = (name, 0, module, file, node.line, kind, node.address)
        if fields not in self.symbols:
            self.symbols[fields] = len(self.symbols)
            self.put("symbols", *fields)
        return self.symbols[fields]

    def node(self, node: Node, index: int, parent: int) -> None:
        timed = node.calls if node.timed_calls is None else node.timed_calls
        self.put("nodes", parent, self.symbol(node), node.flags, *self.datum(node.tag),
                 node.calls, timed, node.samples, node.wall, node.wait, node.untimed_wall,
                 node.min, node.max, node.overhead)
        for kind, amounts in enumerate((node.metrics, node.counters)):
            for name, amount in amounts.items():
                self.put("amounts", index, kind, self.text(name), 0, amount)
        for duration, calls in node.latency.items():
            self.put("amounts", index, 2, latency_bucket(duration), 0, calls)
        for key, value in node.records:
            kind, bits = self.datum(value)
            self.put("records", index, kind, self.text(key), 0, bits)
        for file, line, samples, wall in node.lines:
            self.put("lines", index, self.text(file), line, 0, samples, wall, 0)
        for lock in node.locks:
            self.put("locks", index, lock.held, self.text(lock.name), self.text(lock.kind),
                     lock.address, lock.contentions, lock.wait)

    def event(self, event: Event, node: int) -> None:
        kind = ("call", "instant", "gauge", "flow", "record").index(event.kind)
        value_type, bits = self.datum(event.value)
        names = self.text(event.name) | self.text(event.unit) << 32
        tail = (bits, names) if kind else (event.wall, event.cpu)
        self.put("events", kind, event.flags, value_type, 0, event.parent, node, event.start, *tail)

    def thread(self, thread: Thread) -> None:
        before = dict(self.counts)
        indexes: dict[Node | None, int] = {}
        pending = [(root, NO_NODE) for root in reversed(thread.roots)]
        for index in itertools.count():
            if not pending:
                break
            node, parent = pending.pop()
            indexes[node] = index
            self.node(node, index, parent)
            pending += [(child, index) for child in reversed(node.children)]
        for event in thread.events:
            self.event(event, indexes.get(event.node, NO_NODE))
        self.end_thread(thread, [self.counts[name] - before[name] for name in THREAD_SECTIONS])

    def end_thread(self, thread: Thread, counts: Iterable[int]) -> None:
        self.put("threads", len(self.processes) - 1, thread.fiber,
                 0 if thread.fiber else thread.tid, thread.merged, self.text(thread.name), *counts)

    def process(self, process: Process) -> None:
        number = len(self.processes)
        self.processes.append(process)
        timeline = any(thread.events for thread in process.threads)
        self.put("processes", process.pid, process.rank, self.text(process.run),
                 self.text(process.host), ("exact", "count", "adaptive").index(process.mode),
                 (None, "cpu", "wall", "alloc", "custom").index(process.sample),
                 process.complete + 2 * timeline, process.resets, process.started, 0,
                 process.duration, process.peak_rss, *process.hook_ps)
        for kind, texts in enumerate((process.command, process.metrics, process.warnings)):
            for text in texts:
                self.put("attributes", number, kind, self.text(text), 0, 0)
        for key, value in process.metadata.items():
            self.put("attributes", number, 3, self.text(key), 0, self.text(value))
        for key, count in process.dropped.items():
            self.put("attributes", number, 4, self.text(key), 0, count)
        for thread in process.threads:
            self.thread(thread)

    def finish(self) -> bytes:
        table = [SECTION.pack(999, 1, 0, 8)] if self.padding else []
        offset = HEADER.size + SECTION.size * (len(table) + len(LAYOUTS))
        for kind, (name, layout) in enumerate(LAYOUTS.items(), 1):
            size = layout.size + (0 if name == "text_bytes" else len(self.tail(name)))
            table.append(SECTION.pack(kind, size, offset, self.counts[name]))
            offset += len(self.sections[name])
        runs = {process.run for process in self.processes}
        started = max((process.started for process in self.processes), default=0)
        run = runs.pop().encode() if len(runs) == 1 else b""
        header = HEADER.pack(b"TREEPROF", 1, 2, offset, run, started, len(table), 0)
        return with_checksum(b"".join([header, *table, *self.sections.values()]))


def write(path: Path, *parts: Process | Thread | Node, padding: int = 0) -> Path:
    """Takes processes, or the threads of one process, or the roots of one thread."""
    roots = [part for part in parts if isinstance(part, Node)]
    threads = [part for part in parts if isinstance(part, Thread)] + [Thread(roots)] * bool(roots)
    processes = [part for part in parts if isinstance(part, Process)] or [Process(threads)]
    writer = Writer(padding)
    for process in processes:
        writer.process(process)
    path.write_bytes(writer.finish())
    return path


def write_random(path: Path, nodes: int, seed: int = 1, threads: int = 1, rank: int = -1) -> Path:
    """`nodes` in all, with about a twentieth as many functions, some of them recursive."""
    chance = random.Random(seed)
    writer = Writer()
    writer.process(Process([], rank=rank))
    functions = [
        writer.symbol(Node(f"function_{i}", file=f"/src/part{i % 50}.c", line=i + 1))
        for i in range(nodes // 20 + 40)
    ]
    for number in range(threads):
        count = nodes // threads
        taken: set[tuple[int, int]] = set()
        while len(taken) < count:
            parent = chance.randrange(len(taken)) if taken else NO_NODE
            symbol = chance.choice(functions) if taken else functions[0]
            if (parent, symbol) not in taken:
                taken.add((parent, symbol))
                wall, calls = int(1000 * chance.paretovariate(1.2)), chance.randint(1, 99)
                writer.put("nodes", parent, symbol, 0, 0, 0, calls, calls, 0, wall,
                           chance.randrange(wall // 2), 0, 1, wall, 0)
        writer.end_thread(Thread([], tid=100 + number), [count, 0, 0, 0, 0, 0])
    path.write_bytes(writer.finish())
    return path


def rich_process(rank: int = -1) -> Process:
    """Uses every field of the format."""
    leaf = Node("leaf", 7 + rank, 3, calls=5, timed_calls=4, samples=2, untimed_wall=1, min=1,
                max=3, overhead=2, flags=10, kind="span", tag="t", address=64,
                metrics={"queue_ns": 1}, counters={"rows": 2**64 - 1}, latency={900: 4},
                records=[("a", -1), ("b", 2**63), ("c", 0.5), ("d", "x"), ("e", bytearray(2))],
                lines=[("/src/a.h", 4, 2, 6)], locks=[Lock("m", 3), Lock(None, 2, held=True)])
    main = Node("main", 9, children=[leaf])
    events = [Event(10, 20, 15, main, flags=2), Event(11, 5, 4, leaf, parent=0),
              Event(12, kind="gauge", parent=1, name="level", unit="m", value=1.5),
              Event(13, kind="record", parent=1, name="key", value="text")]
    return Process([Thread([main], events=events), Thread([Node("f", 1)], "co", 0, True, 3)],
                   pid=50 + rank, rank=rank, command=["./app", "x"], mode="adaptive", resets=2,
                   duration=99, peak_rss=4096, hook_ps=(5, 6), metrics=["queue_ns"],
                   warnings=["Careful."], metadata={"k": "v"}, dropped={"records": 8})


if __name__ == "__main__":
    write_random(Path(sys.argv[1]), *map(int, sys.argv[2:] or ["1000"]))
