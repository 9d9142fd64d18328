"""A profile as `export --format json` gives it. Each JSON field is an attribute."""
import json
from typing import Any, Iterable, Iterator, Sequence

from .process import Argument, treeprof

Json = dict[str, Any]
NodePath = str | Sequence[str]

TIMES = ("wall_ns", "cpu_ns", "wait_ns")
LONGEST_RUN_NS = 24 * 3600 * 10**9


class _Fields:
    def __init__(self, data: Json) -> None:
        self.data = data

    def __getattr__(self, field: str) -> Any:
        try:
            return self.__dict__["data"][field]
        except KeyError:
            raise AttributeError(field) from None


class Node(_Fields):
    """`parent` is a Node or None. `label` is the name without parameters, and any [tag]."""

    def __init__(self, data: Json, parent: "Node | None") -> None:
        super().__init__(data)
        self.parent = parent
        self.children: list[Node] = []
        self.label: str = data["name"]
        if data["kind"] != "span":
            self.label = _without_parameters(self.label)
        if data["tag"] is not None:
            self.label += f"[{data['tag']}]"

    def is_named(self, name: str) -> bool:
        return name == self.label or (name == self.name and self.tag is None)

    @property
    def depth(self) -> int:
        """1 for a root."""
        return len(self.path)

    @property
    def path(self) -> list[str]:
        labels = []
        node: Node | None = self
        while node:
            labels.append(node.label)
            node = node.parent
        return labels[::-1]

    def find(self, path: NodePath) -> "Node":
        return _only(_follow(self.children, path), path, self.children)

    def __repr__(self) -> str:
        return f"<{'/'.join(self.path[-8:])} x{self.calls}>"


class _Forest:
    nodes: list[Node]

    @property
    def roots(self) -> list[Node]:
        return [node for node in self.nodes if node.parent is None]

    def find_all(self, path: NodePath) -> list[Node]:
        """The nodes at "main/parse/lex", or at that list of names, in any thread."""
        return _follow(self.roots, path)

    def find(self, path: NodePath) -> Node:
        """The same, where there must be exactly one."""
        return _only(self.find_all(path), path, self.roots)

    def named(self, name: str) -> list[Node]:
        return [node for node in self.nodes if node.is_named(name)]

    def calls(self, name: str) -> int:
        """Of one function, over all its paths."""
        return sum(node.calls for node in self.named(name))

    def outline(self) -> str:
        return _outline(self.roots)


class Thread(_Fields, _Forest):
    """`retired` has the labels of the functions that adaptive mode stopped counting."""

    def __init__(self, data: Json, mode: str) -> None:
        super().__init__(data)
        by_id: dict[int, Node] = {}
        for fields in data["nodes"]:
            parent = None if fields["parent"] is None else by_id[fields["parent"]]
            node = by_id[fields["id"]] = Node(fields, parent)
            if parent:
                parent.children.append(node)
        self.nodes = list(by_id.values())
        assert len(self.nodes) == len(data["nodes"]), "two nodes share an id"
        for node in self.nodes:
            _check_invariants(node)
        self.retired = {node.label for node in self.nodes if mode == "adaptive"
                        and node.kind == "function" and not node.calls_exact} - {"main"}


class Process(_Fields, _Forest):
    def __init__(self, data: Json) -> None:
        super().__init__(data)
        threads = [Thread(thread, self.mode) for thread in data["threads"]]
        self.threads = [thread for thread in threads if thread.kind != "uncovered"]
        # The marker for CPU time outside the tree is kept apart: it comes and goes with the load.
        self.uncovered = next((each.nodes[0] for each in threads if each.kind == "uncovered"), None)
        self.nodes = [node for thread in self.threads for node in thread.nodes]

    def thread(self, name: str) -> Thread:
        found = [thread for thread in self.threads if thread.name == name]
        assert len(found) == 1, f"{name!r} among {[thread.name for thread in self.threads]}"
        return found[0]


class Profile(_Fields, _Forest):
    def __init__(self, data: Json) -> None:
        super().__init__(data)
        assert (data["format"], data["version"]) == ("treeprof", 1)
        self.processes = [Process(process) for process in data["processes"]]
        self.threads = [thread for process in self.processes for thread in process.threads]
        self.nodes = [node for thread in self.threads for node in thread.nodes]

    @property
    def process(self) -> Process:
        assert len(self.processes) == 1, f"{len(self.processes)} processes"
        return self.processes[0]


def load(*inputs: Argument) -> Profile:
    """Reads files or folders through the command, and checks what holds for every profile."""
    return Profile(json.loads(treeprof("export", "--format", "json", *inputs).stdout_bytes))


def _check_invariants(node: Node) -> None:
    fields = node.data
    for prefix in ("", "self_"):
        wall, cpu, wait = (fields[prefix + time] for time in TIMES)
        if None not in (wall, cpu, wait):
            assert wall == cpu + wait, f"{node}: {prefix}wall is not cpu + wait"
    for time in TIMES:
        total, own = fields[time], fields["self_" + time]
        if total is not None:
            assert 0 <= own <= total < LONGEST_RUN_NS, f"{node}: negative or huge {time}"
            below = sum(child.data[time] or 0 for child in node.children)
            assert total == own + below, f"{node}: {time} is not self + children"
    if fields["min_ns"] is not None:
        assert 0 <= fields["min_ns"] <= fields["max_ns"] < LONGEST_RUN_NS, f"{node}: min and max"


def _without_parameters(name: str) -> str:
    depth = 0
    for index in range(name.rfind(")"), 0, -1):
        depth += {")": 1, "(": -1}.get(name[index], 0)
        if depth == 0:
            return name[:index]
    return name


def _follow(nodes: list[Node], path: NodePath) -> list[Node]:
    found: list[Node] = []
    for name in path.split("/") if isinstance(path, str) else path:
        found = [node for node in nodes if node.is_named(name)]
        nodes = [child for node in found for child in node.children]
    return found


def _only(found: list[Node], path: NodePath, roots: list[Node]) -> Node:
    if len(found) != 1:
        raise AssertionError(f"{len(found)} nodes at {path} in\n{_outline(roots)}")
    return found[0]


def _outline(roots: list[Node], most_lines: int = 60) -> str:
    def lines(nodes: Iterable[Node], indent: str) -> Iterator[str]:
        for node in nodes:
            yield f"{indent}{node.label} x{node.calls}"
            yield from lines(node.children, indent + "  ")

    return "\n".join(line for line, _ in zip(lines(roots, ""), range(most_lines)))
