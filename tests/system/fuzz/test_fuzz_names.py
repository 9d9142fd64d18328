"""Short seeded libFuzzer runs. TREEPROF_FUZZ_RUNS=10000000 makes them long."""
import os
from pathlib import Path

from support import ROOT, TESTS, Build, compile_program, execute
from support.symbols import FLAGS, SOURCES

SETTINGS = [
    "TREEPROF_OUTPUT=%e/%p-%h-%t-%r-%q{HOME}%%.treeprof\nHOME=/home\nPMI_RANK=3",
    "TREEPROF_MODE= Count\nTREEPROF_SAMPLE=alloc\nTREEPROF_INTERVAL=10\nTREEPROF_QUIET=yes",
    "TREEPROF_WITH=sched, locks,perf:cycles+r1a2b+LLC-loads\nTREEPROF_INTERVAL=1.5ms",
    "TREEPROF_META=a=b\\;c;d=e\nTREEPROF_TRACE=f(int, int);g\nTREEPROF_SLOWEST=5",
    "TREEPROF_MAX_MEMORY=1.5G\nTREEPROF_MAX_DEPTH=12\nTREEPROF_MIN_DURATION=2us"]
NAMES = ["_RINvCs1a_3app4pickRShTjeEAmj4_FUKCaEuDNtB2_1Tp1XaEL_EB2_",
         "_RNCNvXCs1a_3appNtB2_4TreeNtCs2b_4core4Drop4drop0",
         "_ZN40_$LT$app..Tree$u20$as$u20$core..Drop$GT$4drop17h0123456789abcdefE"]


def fuzz(target, sources, seeds, runs):
    program = compile_program(TESTS / "system/fuzz" / target, *sources, build=Build("clang", "-O1"),
                              instrument=False,
                              flags=[*FLAGS, "-fsanitize=fuzzer,address,undefined"])
    Path("corpus").mkdir()
    for number, seed in enumerate(seeds):
        Path("corpus", str(number)).write_bytes(seed)
    runs = int(os.environ.get("TREEPROF_FUZZ_RUNS", runs))
    result = execute(program, "corpus", "-seed=1", f"-runs={runs}", "-timeout=20", timeout=None)
    assert f"Done {runs} runs" in result.stderr


def test_options_and_templates():
    sources = [*sorted((ROOT / "shim/os/options").glob("*.c")), ROOT / "shim/os/text.c"]
    fuzz("options.c", sources, map(str.encode, SETTINGS), 40000)


def test_modules():
    programs = [compile_program("symbolizer/sample.c", "symbolizer/other.c", build=Build(compiler),
                                flags=["-Wl,-z,noseparate-code"]) for compiler in ("gcc", "clang")]
    fuzz("symbolizer.c", SOURCES, [program.read_bytes() for program in programs], 2000)


def test_rust_names():
    fuzz("symbolizer.c", SOURCES, map(str.encode, NAMES), 20000)
