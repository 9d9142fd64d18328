"""Small profiles whose every figure is known."""
from pathlib import Path

from support.synthetic import Event, Lock, Node, Process, Thread, write

HOSTILE_NAMES: list[str | bytes] = [
    "</script><img src=x onerror=\"document.title='run'\">", "<!--<script>", "]]> &amp; \\N \"",
    "=1+1", "@SUM(A1)", "a;b", "worker 7", "#note", "hint_[k]", "(7) seven", "two\nlines\r",
    "\x1b[31mred\x9b", "größe \uffff", b"bad \xff\xc0 bytes", "f<" + "&" * 20000 + ">",
]


def server() -> Path:
    """Two threads: 1,000 ns of wall time in all, 300 of them waiting."""
    parse = Node("parse", 200, calls=4, line=7, min=20, max=150, metrics={"queue_ns": 5},
                 counters={"rows": 3}, latency={20: 2, 150: 2},
                 children=[Node("parse", 100, calls=2, line=7, counters={"rows": 4})])
    query = Node("query", 400, wait=300, calls=3, kind="span", tag="users",
                 records=[("path", "a.db"), ("size", -3), ("ratio", 0.1),
                          ("key", bytearray(b"\0a"))],
                 locks=[Lock("table_lock", 250)], lines=[("/src/app.c", 9, 2, 400)])
    worker = Node("worker", 50, children=[Node("parse", 150, line=7, metrics={"queue_ns": 6})])
    threads = [Thread([Node("main", 100, children=[parse, query])], tid=7),
               Thread([worker], name="pool", tid=8)]
    return write(Path("server.treeprof"),
                 Process(threads, pid=7, metrics=["queue_ns"], metadata={"build": "42"}))


# Self and total by function, with recursion counted once.
SERVER_WALL = {"main": (100, 800), "parse": (450, 450), "query [users]": (400, 400),
               "worker": (50, 200)}


def hostile() -> Path:
    """Each name is a function, a tag, a record and a counter, and is called once for 100 ns."""
    leaves = [Node(name, 100, file=name, module=name, records=[(name, name)],
                   counters={name: 1} if isinstance(name, str) else {}) for name in HOSTILE_NAMES]
    leaves += [Node("tagged", 100, tag=name) for name in HOSTILE_NAMES]
    leaves[0].records = [("nan", float("nan")), ("inf", float("-inf")), ("big", 2**64 - 1)]
    main = Node("main", 100, children=leaves)
    events = [Event(0, HOSTILE_WALL, HOSTILE_WALL, main)]
    for index, leaf in enumerate(leaves):
        start, call = 100 * index, len(events)
        events.append(Event(start, 100, 100, leaf, 0))
        events += [Event(start, parent=call, kind="record", name=key, value=value)
                   for key, value in leaf.records]
        events.append(Event(start, parent=call, kind="gauge", name=leaf.name, unit=leaf.name,
                            value=1))
    first = HOSTILE_NAMES[0]
    process = Process([Thread([main], name=first, events=events)], host=first,
                      command=HOSTILE_NAMES, metadata={str(first): str(first)})
    return write(Path("hostile.treeprof"), process)


HOSTILE_WALL = 100 + 200 * len(HOSTILE_NAMES)


def timeline() -> Path:
    """A thread hands a request to a fiber, which was already waiting for it."""
    lex = Node("lex", 300)
    request = Node("request", 400, calls=2, kind="span", tag=5, children=[lex])
    main, serve = Node("main", 300, children=[request]), Node("serve", 950)
    events = [
        Event(1000, 1000, 700, main),
        Event(1000, 500, 400, request, 0, flags=2),
        Event(1000, 300, 300, lex, 1),
        Event(1310, parent=1, kind="record", name="path", value="a.db"),
        Event(1320, parent=1, kind="record", name="path", value="b.db"),
        Event(1330, parent=1, kind="record", name="category", value="db"),
        Event(1340, parent=1, kind="flow", value=9),
        Event(1550, parent=0, kind="instant", name="miss", value=3),
        Event(1560, parent=0, kind="gauge", name="queue", unit="jobs", value=2.5),
        Event(1600, 200, 100, request, 0, flags=2),
    ]
    fiber_events = [Event(900, 800, 50, serve), Event(1400, parent=0, kind="flow", value=9),
                    Event(1850, 150, 150, serve, flags=1)]
    threads = [Thread([main], tid=7, events=events),
               Thread([serve], name="task", fiber=True, events=fiber_events)]
    return write(Path("timeline.treeprof"), Process(threads, pid=7, metadata={"build": "42"}))


def deep(depth: int) -> Path:
    """One path, with its one call and 5 ns in the leaf: formats spell out stacks that cost."""
    nodes = [Node("down", 5)]
    while len(nodes) < depth:
        nodes.append(Node("down", calls=0, children=[nodes[-1]]))
    events = [Event(0, 5, 5, node, (index - 1) % 2**32) for index, node in enumerate(nodes[::-1])]
    return write(Path("deep.treeprof"), Thread([nodes[-1]], events=events))
