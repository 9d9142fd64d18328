"""Against a program's own counts, every count is exact, or is marked and a true lower bound.

Each seed draws the options of `run`, and the ways of counted.c. COUNT_SEEDS=N runs more of them.
"""
import os
import random
import re
import signal
from collections import Counter
from dataclasses import dataclass
from functools import cache

import pytest

from support import BUILDS, LEAN, TREEPROF, compile_program, load, record_with_run, treeprof

SEEDS = range(int(os.environ.get("COUNT_SEEDS", 40)))
WAYS = ["threads", "signals", "clones", "coroutines", "jumps", "spans", "hot", "forks", "commands",
        "takes", "killed"]
LIMITS = ["no-address-space", "no-data", "no-descriptors", "no-file-size", "no-timers"]
ROOTS = ("in_thread", "in_handler", "in_clone", "in_coroutine")
COUNTED = re.compile(rf"[a-f][0-7]|span|tiny|{'|'.join(ROOTS)}")
UNCOUNTED_CALLS = ("signal_calls", "vfork_calls", "calls", "overflow_calls")

NOT_DRAWN = ("--help", "--output", "--quiet")
# By option, or else by what its help calls the value.
VALUES = {"--max-depth": ["2", "5", "20"], "--max-memory": ["256K", "256K", "400K", "2M"],
          "--max-events": ["1000", "50000"], "--interval": ["100us", "1ms", "7"],
          "N": ["1", "20"], "DURATION": ["1us", "1ms"], "SIZE": ["4K", "1M"],
          "NAME": ["span", "a3"], "RE": ["a1", "tiny"], "KEY=VALUE": ["key=value"]}


@cache
def options_of_run():
    """From --help, so that new ones join in: each option's values, or [None] for a flag."""
    text = treeprof("run", "--help").stdout.partition("\nOptions:\n")[2].partition("\n\n")[0]
    options = {}
    for entry in re.split(r"^ {2,6}(?:-\w, )?(?=--)", text, flags=re.M)[1:]:
        name, value, about = re.match(r"(\S+)(?: (\S+))?\s+(.*)", entry, re.S).groups()
        if value is None:
            options[name] = [None]
        elif value == "LIST":
            options[name] = re.findall(r"^ +([a-z]+)\S*  +[A-Z]", about, re.M)
        elif "|" in value:
            options[name] = value.split("|")
        else:
            options[name] = VALUES.get(name, VALUES.get(value))
    return {name: values for name, values in options.items() if values and name not in NOT_DRAWN}


def draw_options(chance):
    words = []
    for name, values in options_of_run().items():
        if chance.random() > (0.6 if name in ("--mode", "--with") else 0.2):
            continue
        if name == "--with":
            words += [name, ",".join(chance.sample(values, chance.randint(1, 4)))]
        else:
            words += filter(None, (name, chance.choice(values)))
    return words


@dataclass
class Check:
    files: list[str]  # The last is a PID, for a process's own profile.
    calls: Counter  # By path.


def read_checks(output):
    for text in output.split("check ")[1:]:
        files, *lines = text.splitlines()
        rows = {slot: rest for slot, *rest in map(str.split, lines)}

        @cache
        def path(slot):
            return () if slot == "0" else (*path(rows[slot][0]), rows[slot][1])

        yield Check(files.split(), Counter({path(slot): int(rows[slot][2]) for slot in rows}))


def counted_nodes(process):
    """Each with its path as the program has it, or None below a marker that stands for callers."""
    paths = {None: ()}
    for node in process.nodes:
        path = paths[node.parent]
        if node.kind == "marker":
            path = None
        elif COUNTED.fullmatch(node.name):
            path = () if node.name in ROOTS else path
            path = None if path is None else (*path, node.name)
            yield node, path
        paths[node] = path


def check_counts(own, processes):
    by_path, shown, true, in_doubt = Counter(), Counter(), Counter(), set()
    for path, calls in own.items():
        true[path[-1]] += calls
    adaptive = processes[0].mode == "adaptive"
    totals, always_exact, dropped = Counter(), set(true), 0
    for process in processes:
        lost = sum(process.dropped.get(key, 0) for key in UNCOUNTED_CALLS)
        nodes = list(counted_nodes(process))
        for node, path in nodes:
            shown[node.name] += node.calls
            by_path[path] += node.calls
        marked = {node.name for node, _ in nodes if not node.calls_exact}
        for function in process.functions:
            totals[function["name"]] += function["calls"]
        exact = {function["name"] for function in process.functions if function["calls_exact"]}
        always_exact &= exact
        assert lost or adaptive or not marked, "counts are marked, and nothing says why"
        in_doubt |= marked
        if lost or adaptive:  # A function that has no row has no count to mark.
            in_doubt |= set(true) - {node.name for node, _ in nodes}
        dropped += lost

    for name in true | shown:
        assert shown[name] <= true[name] if name in in_doubt else shown[name] == true[name], name
    for name in true:
        assert totals[name] == true[name] if name in always_exact else totals[name] <= true[name]
    if not adaptive:
        assert true.total() - shown.total() <= dropped, "more calls are missing than were dropped"
    assert not {path: calls for path, calls in by_path.items() if path and calls > own[path]}


def test_every_option_of_run_is_drawn():
    options = options_of_run()
    assert {"exact", "count", "adaptive"} <= set(options["--mode"])
    assert {"sched", "locks", "alloc", "latency", "perf"} <= set(options["--with"])
    assert options["--timeline"] == [None] and options["--trace"] and options["--sample"]


@pytest.mark.parametrize("seed", SEEDS)
def test_counts_are_exact_or_marked(seed):
    chance = random.Random(seed)
    program = compile_program("shim/counts/counted.c", build=chance.choice([*BUILDS, LEAN]))
    ways = [way for way in WAYS if chance.random() < 0.4]
    ways += [limit for limit in LIMITS if chance.random() < 0.1]
    while True:
        options = draw_options(chance)
        command = [program, TREEPROF, seed, *ways]
        print("run", *options, "--", *command)
        run = record_with_run(*command, options=["--quiet", *options], status=None, timeout=60)
        if run.status != 125:  # Some options don't go together.
            break
        assert not run.stdout, run.stderr
    assert run.status == (128 + signal.SIGKILL if "killed" in ways else 0), run.stderr

    checks = list(read_checks(run.stdout))
    assert checks
    for check in checks:
        *files, last = check.files
        found = list(run.folder.glob(f"*.{last}.treeprof")) if last.isdigit() else [last]
        processes = [load(file).process for file in files + found]
        if processes:  # After a take, there may be nothing left for the last file.
            check_counts(check.calls, processes)
        else:
            assert not check.calls.total() or "not recording" in run.stderr
