"""Formats that repeat every stack refuse a profile that would make them huge."""
from pathlib import Path

import pytest

from support import compile_text, record_with_run, treeprof
from support.synthetic import Node, write

pytestmark = pytest.mark.command
RECURSES = "void down(int n) { if (n) down(n - 1); } int main(void) { down(30000); }"


@pytest.mark.parametrize("form", [["folded"], ["speedscope"], ["pprof"], ["flamechart"],
                                  ["folded", "--time-order"]], ids=" ".join)
def test_too_many_frames_are_refused_with_a_remedy_that_works(form):
    run = record_with_run(compile_text(RECURSES, flags=["-O0"]),
                          options=["-q", "--timeline", "--max-depth", 40_000])
    refusal = treeprof("export", "-o", "out", "-f", *form, run.file, status=2).stderr
    is_timeline = form[-1] in ("flamechart", "--time-order")
    remedy = ["--hide", "down"] if is_timeline else ["--fold-recursion"]
    assert "250,000,000" in refusal and remedy[0] in refusal and not Path("out").exists()
    treeprof("export", "-o", "out", *remedy, "-f", *form, run.file)
    assert 0 < Path("out").stat().st_size < 10**6


def test_long_names_count_too():
    root = Node("leaf", 1)
    for _ in range(3000):
        root = Node("long" * 1000, 1, children=[root])
    deep = write(Path("deep.treeprof"), root)
    assert "10.0 GiB" in treeprof("export", "-f", "folded", deep, status=2).stderr
    assert treeprof("export", "-f", "pprof", deep).stdout_bytes
