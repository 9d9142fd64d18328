"""--with heap against heaptrack, on the same binaries, which are not instrumented."""
from collections import Counter
from pathlib import Path

import pytest

from support import compile_text, execute, record_with_run, require_tool
from support.real import DUKTAPE, JSON

pytestmark = pytest.mark.slow

# Both programs print before they clean up, so this leaves all that they hold as leaks.
EXIT_AT_PRINT = """
    void exit(int);
    int puts(const char *text) { exit(!text); }
    int printf(const char *format, ...) { exit(!format); }"""


def by_heaptrack(cost):
    (data,) = Path().glob("heaptrack.data.*")
    execute(require_tool("heaptrack_print"), "--file", data, "--flamegraph-cost-type", cost,
            "--shorten-templates", "0", "--print-flamegraph", "stacks", "--print-peaks", "0",
            "--print-allocators", "0", "--print-temporary", "0", timeout=600)
    paths = Counter()
    for line in Path("stacks").read_text().splitlines():
        stack, _, value = line.rpartition(" ")
        paths[stack] += int(value)
    return paths


@pytest.mark.parametrize("real", [DUKTAPE, JSON], ids=str)
def test_peak_holders_and_leaks_agree(real):
    command = (real.compile(instrument=False), 3)
    preload = {"LD_PRELOAD": compile_text(EXIT_AT_PRINT, "exit_at_print.c", instrument=False,
                                          shared=True, flags=["-fno-builtin"])}
    nodes = record_with_run(*command, options=["--with", "heap", "--sample", "cpu"],
                            env=preload).profile.nodes
    execute(require_tool("heaptrack"), "-o", "heaptrack.data", *command, env=preload, timeout=600)
    peak, leaked = by_heaptrack("peak"), by_heaptrack("leaked")
    if real is DUKTAPE:  # heaptrack brings the C++ library into a C program, and counts its pool.
        peak = Counter({stack: value for stack, value in peak.items() if "_dl_init" not in stack})

    for metric, theirs in (("peak_bytes", peak), ("live_bytes", leaked)):
        ours = sum(node.metrics[metric] for node in nodes)
        assert ours == pytest.approx(theirs.total(), rel=0.01) and ours > 100000
    largest = sorted(nodes, key=lambda node: -node.metrics["peak_bytes"])[:5]
    assert [node.metrics["peak_bytes"] for node in largest] == pytest.approx(
        [value for _, value in peak.most_common(5)], rel=0.01)
    for node in largest:
        name = node.name.partition("<")[0].partition("(")[0].split()[-1]
        assert "+0x" in name or any(
            name in stack and value == pytest.approx(node.metrics["peak_bytes"], rel=0.01)
            for stack, value in peak.items()), node
