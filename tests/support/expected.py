"""Compares a profile with a tree written as text. docs/testing.md gives the notation."""
import itertools
import math
import re
import textwrap
from dataclasses import dataclass, field
from typing import Callable, Iterable, Sequence, TypeVar

from .profile import Node, Process, Profile, Thread

Want = TypeVar("Want")
Have = TypeVar("Have")

RETIREMENT_MARKERS = {"[any caller]", "[retired]"}
NODE_LINE = re.compile(r"( *)(.+?)(?: x(\d+)(\+|\.\.\d+)?)?( \?)?")


@dataclass
class Shape:
    """A call path with the range of its calls. Siblings of one name are taken together."""
    fewest: int = 0
    most: float = 0
    optional: bool = True
    allows_others: bool = False
    children: dict[str, "Shape"] = field(default_factory=dict)

    def child(self, label: str) -> "Shape":
        return self.children.setdefault(label, Shape())

    def without(self, skipped: set[str]) -> "Shape":
        """A copy in which the children of a skipped function take its place."""
        result = Shape()
        pending = [(self, result)]
        while pending:
            source, target = pending.pop()
            target.allows_others |= source.allows_others
            for label, child in source.children.items():
                copy = target if label in skipped else target.child(label)
                if copy is not target:
                    copy.fewest += child.fewest
                    copy.most += child.most
                    copy.optional &= child.optional
                pending.append((child, copy))
        return result

    def most_calls(self, label: str) -> float:
        own = self.children[label].most if label in self.children else 0
        below = sum(child.most_calls(label) for child in self.children.values())
        return math.inf if self.allows_others else own + below


@dataclass
class ExpectedThread:
    kind: str = "thread"
    name: str | None = None
    top: Shape = field(default_factory=Shape)


def expect_tree(actual: Profile | Process | Thread, text: str, absent: Iterable[str] = ()) -> None:
    """Fails unless `actual` has just these processes, threads and paths, in any order.

    The callees of the `absent` functions are expected in their place.
    """
    if isinstance(actual, Profile):
        processes = [process.threads for process in actual.processes]
    else:
        processes = [actual.threads if isinstance(actual, Process) else [actual]]
    processes = [[thread for thread in threads if _recorded(thread.roots).children]
                 for threads in processes]
    expected = _parse(text)
    for wanted in itertools.chain(*expected):
        wanted.top = wanted.top.without(set(absent))
    if not _pair_up(expected, processes, _same_threads):
        found = "\n--- process\n".join(
            "\n".join(f"--- {thread.kind} {thread.name}\n{thread.outline()}"
                      for thread in threads[:12]) for threads in processes)
        raise AssertionError(f"expected\n{textwrap.dedent(text).strip()}\n\nfound\n{found}")


def _parse(text: str) -> list[list[ExpectedThread]]:
    processes: list[list[ExpectedThread]] = [[]]
    open_shapes: list[Shape] = []
    for line in filter(str.strip, textwrap.dedent(text).splitlines()):
        if line == "--- process":
            processes.append([])
        elif line.startswith("--- "):
            kind, _, name = line[4:].partition(" ")
            processes[-1].append(ExpectedThread(kind, name or None))
        else:
            if not processes[-1]:
                processes[-1].append(ExpectedThread())
            if not line.startswith(" "):
                open_shapes = [processes[-1][-1].top]
            _parse_node(line, open_shapes)
    return [threads for threads in processes if threads]


def _parse_node(line: str, open_shapes: list[Shape]) -> None:
    match = NODE_LINE.fullmatch(line.rstrip())
    assert match, line
    indent, label, calls, bound, optional = match.groups()
    assert len(indent) % 2 == 0 and len(indent) // 2 < len(open_shapes), f"indent of {line!r}"
    del open_shapes[len(indent) // 2 + 1:]
    if label == "...":
        open_shapes[-1].allows_others = True
        return
    shape = open_shapes[-1].child(label)
    fewest = int(calls or 1)
    shape.fewest += fewest
    shape.most += math.inf if bound == "+" else int(bound[2:]) if bound else fewest
    shape.optional &= bool(optional)
    open_shapes.append(shape)


def _recorded(nodes: list[Node], into: Shape | None = None) -> Shape:
    """What the hooks saw: frames known only from samples come and go between runs."""
    into = into or Shape()
    pending = [(node, into, False) for node in nodes]
    while pending:
        node, shape, is_truncated = pending.pop()
        # A sample within swapcontext shows the other stack there, hooked functions included.
        is_truncated |= node.name == "[truncated]"
        if node.kind != "sampled" and (node.calls or not is_truncated):
            shape = shape.child(node.label)
            shape.fewest += node.calls
        pending += [(child, shape, is_truncated) for child in node.children]
    return into


def _same_threads(expected: list[ExpectedThread], threads: list[Thread]) -> bool:
    retired = {label for thread in threads for label in thread.retired}
    skipped = retired | RETIREMENT_MARKERS if retired else retired

    def same(want: ExpectedThread, thread: Thread) -> bool:
        if want.kind != thread.kind or want.name not in (None, thread.name):
            return False
        if any(thread.calls(label) > want.top.most_calls(label) for label in retired):
            return False
        return _fits(want.top.without(retired), _recorded(thread.roots).without(skipped))

    return _pair_up(expected, threads, same)


def _fits(want: Shape, have: Shape) -> bool:
    if not want.allows_others and not have.children.keys() <= want.children.keys():
        return False
    for label, child in want.children.items():
        found = have.children.get(label)
        if found is None:
            if not child.optional:
                return False
        elif not (child.fewest <= found.fewest <= child.most and _fits(child, found)):
            return False
    return True


def _pair_up(wanted: Sequence[Want], found: Sequence[Have],
             same: Callable[[Want, Have], bool]) -> bool:
    """Whether the two can be matched one to one, by augmenting paths."""
    partner: dict[int, Want] = {}

    def place(want: Want, tried: set[int]) -> bool:
        for index, have in enumerate(found):
            if index not in tried and same(want, have):
                tried.add(index)
                if index not in partner or place(partner[index], tried):
                    partner[index] = want
                    return True
        return False

    return len(wanted) == len(found) and all(place(want, set()) for want in wanted)
