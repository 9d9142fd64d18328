"""How well a profile's self CPU time by function agrees with perf's."""
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Mapping

from .process import Argument, execute
from .profile import Node, Profile
from .tools import missing, require_tool

Shares = Mapping[str, float]


def overlap(first: Shares, second: Shares) -> float:
    """The sum of the smaller share of each function: 1 if the two agree."""
    first_total, second_total = sum(first.values()), sum(second.values())
    return sum(min(value / first_total, second.get(name, 0) / second_total)
               for name, value in first.items())


def perf_self_samples(*command: Argument) -> Counter[str]:
    """User-space samples by function, where inlined code counts for the function it lies in."""
    perf = require_tool("perf")
    if execute(perf, "record", "-e", "cpu-clock:u", "-o", "perf.data", "true", status=None).status:
        missing("permission to use perf events")
    execute(perf, "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-F", 2000,
            "-o", "perf.data", "--", *command, timeout=1800)
    lines = execute(perf, "script", "-i", "perf.data", "-F", "ip,sym").stdout.splitlines()
    return Counter(_plain(line.split(maxsplit=1)[-1]) for line in lines)


def self_cpu_ns(profile: Profile, program: Path | None = None) -> Counter[str]:
    """Self CPU time by function, under the names of perf_self_samples().

    perf knows nothing of inlining, so a function of `program` that has no symbol there counts for
    its caller. That is the uninstrumented build, if the profile is of another.
    """
    symbols = _function_symbols(program) if program else None
    times: Counter[str] = Counter()
    for node in profile.nodes:
        if node.self_cpu_ns:
            times[_plain(_host(node, program, symbols).label)] += node.self_cpu_ns
    return times


def _host(node: Node, program: Path | None, symbols: set[str] | None) -> Node:
    while (program and symbols and node.parent and Path(node.module or "").name == program.name
           and _plain(node.label) not in symbols and not node.name.endswith("@plt")):
        node = node.parent
    return node


def _function_symbols(program: Path) -> set[str]:
    listing = execute(require_tool("nm"), "--demangle", "--defined-only", program,
                      stderr=subprocess.DEVNULL).stdout
    rows = (line.split(maxsplit=2) for line in listing.splitlines())
    return {_plain(row[2]) for row in rows if row[1] in "tTwW"}


def _plain(name: str) -> str:
    """Without return type, template arguments, parameters and a clone's suffix."""
    name = name.replace("(anonymous namespace)", "")
    name = re.sub(r"operator(\(\)|[<>=-]+)", lambda found: "operator" + found[1].encode().hex(), name)
    for innermost in (r"<[^<>]*>", r"\([^()]*\)", r"\[[^\[\]]*\]"):
        removed = 1
        while removed:
            name, removed = re.subn(innermost, "", name)
    words = [word for word in name.replace("operator ", "operator_").split()
             if word not in ("const", "&", "&&")]
    return re.sub(r"(\.(isra|constprop|part|cold|lto_priv)\b.*|@@?GLIBC.*)", "", words[-1] if words else name)
