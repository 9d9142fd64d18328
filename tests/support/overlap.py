"""How well a profile's self CPU time by function agrees with perf's.

perf counts inlined code for the symbol it lies in, and treeprof for the inlined function. To
compare like with like, both count it for the innermost function that has a symbol in the
uninstrumented build, or for the innermost function of all. perf's inline chains come from
llvm-addr2line.
"""
import functools
import re
from collections import Counter
from pathlib import Path
from typing import Callable, Mapping

from .process import Argument, execute
from .profile import Node, Profile
from .tools import missing, require_tool

Shares = Mapping[str, float]
DEBUG_FILES = Path("/usr/lib/debug/.build-id")


def overlap(first: Shares, second: Shares) -> float:
    """The sum of the smaller share of each function: 1 if the two agree."""
    first_total, second_total = sum(first.values()), sum(second.values())
    return sum(min(value / first_total, second.get(name, 0) / second_total)
               for name, value in first.items())


def require_perf_events() -> None:
    if execute(require_tool("perf"), "stat", "-e", "cpu-clock:u", "true", status=None).status:
        missing("permission to use perf events")


def perf_self_samples(program: Path, *arguments: Argument) -> Counter[str]:
    """Samples by function with a symbol, from a run of an uninstrumented program."""
    names = _usual_names(program)
    _run_perf(program, *arguments)
    return _read_perf_data(
        program, lambda chain: next((names[name] for name in chain if name in names), chain[-1]))


def perf_innermost_samples(program: Path, *arguments: Argument) -> Counter[str]:
    """The same by function, inlined or not. In libraries, only symbols count."""
    names = _usual_names(program)
    _run_perf(program, *arguments)
    return _read_perf_data(program, lambda chain: names.get(chain[0], chain[0]))


def self_cpu_ns(profile: Profile, program: Path) -> Counter[str]:
    """Self CPU time by function with a symbol. `program` is the build that perf ran."""
    return _cpu_ns(profile, program, by_innermost=False)


def innermost_cpu_ns(profile: Profile, program: Path) -> Counter[str]:
    """As perf_innermost_samples counts, and without the hooks' cost."""
    return _cpu_ns(profile, program, by_innermost=True)


def _run_perf(*command: Argument) -> None:
    """A profile holds system time, under the code that entered the kernel, and so must this."""
    require_perf_events()
    execute("perf", "record", "--no-buildid-cache", "-e", "cpu-clock", "-F", "2000", "-g",
            "--user-callchains", "-o", "perf.data", "--", *command, timeout=1800)


def _cpu_ns(profile: Profile, program: Path, by_innermost: bool) -> Counter[str]:
    paths = [program, *map(Path, re.findall(r"(/\S+) \(0x", execute("ldd", program).stdout))]
    names = {name: _usual_names(path) for path in paths
             for name in (path.name, path.resolve().name)}

    def symbols(node: Node) -> dict[str, str]:
        return names.get(node.module, {})

    times: Counter[str] = Counter()
    for node in profile.nodes:
        if not node.self_cpu_ns:
            continue
        host = node
        stays = by_innermost and node.module == program.name
        while (not stays and host.parent and host.parent.module == host.module
               and not host.name.endswith("@plt") and _plain(host.name) not in symbols(host)):
            host = host.parent
        name = symbols(host).get(_plain(host.name), _plain(host.name))
        times[name] += node.self_cpu_ns - (node.overhead_ns if by_innermost else 0)
    return times


def _read_perf_data(program: Path, choose: Callable[[list[str]], str]) -> Counter[str]:
    script = execute("perf", "script", "--no-demangle", "--no-inline", "--max-stack", "1",
                     "-i", "perf.data", "-F", "ip,sym,symoff,dso").stdout
    places = Counter(re.findall(r"^\s*\w+ (\S+?)(?:\+0x(\w+))? \((.*)\)$", script, re.M))
    starts = {name: address for address, name in _function_symbols(program)}
    samples: Counter[str] = Counter()
    in_program: Counter[int] = Counter()
    for (symbol, offset, module), count in places.items():
        if Path(module).name == program.name and symbol in starts:
            in_program[starts[symbol] + int(offset, 16)] += count
        else:
            name = _plain(_demangled([symbol])[0] if symbol.startswith("_Z") else symbol)
            samples[_usual_names(Path(module)).get(name, name)] += count
    for count, chain in zip(in_program.values(), _inline_chains(program, list(in_program))):
        samples[choose(chain)] += count
    return samples


def _inline_chains(program: Path, addresses: list[int]) -> list[list[str]]:
    """Innermost first."""
    text = execute(require_tool("llvm-addr2line"), "-aifC", "-e", program, timeout=1800,
                   stdin="\n".join(map(hex, addresses))).stdout
    return [[_plain(name) for name in block.splitlines()[::2]]
            for block in re.split(r"^0x[0-9a-f]+\n", text, flags=re.M)[1:]]


@functools.cache
def _usual_names(module: Path) -> dict[str, str]:
    """Each function that has a symbol, with the one name that stands for all its aliases."""
    symbols = _function_symbols(module)
    first_at: dict[int, str] = {}
    names: dict[str, str] = {}
    for (address, _), name in zip(symbols, _demangled([name for _, name in symbols])):
        names.setdefault(_plain(name), first_at.setdefault(address, _plain(name)))
    return names


def _function_symbols(module: Path) -> list[tuple[int, str]]:
    if not module.is_file():
        return []
    found = re.search(r"Build ID: (\w\w)(\w+)", execute("readelf", "-n", module).stdout)
    debug = DEBUG_FILES / found[1] / f"{found[2]}.debug" if found else module
    source = debug if debug.exists() else module
    listing = (execute("nm", "--defined-only", source).stdout
               or execute("nm", "--defined-only", "--dynamic", source).stdout)
    return [(int(address, 16), name)
            for address, name in re.findall(r"^(\w+) [tTwW] (\S+)$", listing, re.M)]


def _demangled(names: list[str]) -> list[str]:
    return execute("c++filt", stdin="\n".join(names)).stdout.splitlines()


@functools.cache
def _plain(name: str) -> str:
    """Without return type, template arguments, parameters, version and a clone's suffix."""
    name = re.sub(r"operator(\(\)|\[\]|[<>=-]+)",
                  lambda found: "operator" + found[1].encode().hex(), name)
    for innermost in (r"<[^<>]*>", r"\([^()]*\)", r"\[[^\[\]]*\]"):
        removed = 1
        while removed:
            name, removed = re.subn(innermost, "", name)
    words = [word for word in name.replace("operator ", "operator_").split()
             if word not in ("const", "&", "&&")]
    return re.sub(r"(\.(isra|constprop|part|cold|lto_priv)\b|@@?[A-Z]).*", "", ["", *words][-1])
