"""A quick, seeded libFuzzer run of the profile reader. TREEPROF_FUZZ_RUNS makes it longer."""
import os
from pathlib import Path

import pytest

from support import BUILD, ROOT, SHIM, TESTS, Build, compile_program, compile_text, execute, record
from support.synthetic import HEADER, rich_process, write, write_random

PROGRAM = """
    #include <treeprof.h>
    #include <unistd.h>
    static void work(int n) {
        TREEPROF_SPAN_TAGGED("span", n % 2 ? "odd" : "even");
        TREEPROF_COUNT("rows", 2);
        TREEPROF_RECORD("n", n);
        if (n) work(n - 1);
    }
    int main(void) {
    #pragma omp parallel num_threads(2)
        work(3);
        _exit(0);
    }"""


def sealed_seeds(folder):
    write(folder / "rich", rich_process())
    write(folder / "ranks", rich_process(0), rich_process(1), padding=4)
    write_random(folder / "random", 30, threads=2)


def live_seeds(folder):
    openmp = {"timeline": 1, "with": "openmp",
              "env": {"LD_PRELOAD": f"{SHIM}:{BUILD / 'libtreeprof-openmp.so'}"}}
    for index, settings in enumerate(({}, {"timeline": 1, "with": "latency,sched"}, openmp)):
        program = compile_text(PROGRAM, flags=["-fopenmp"] if settings is openmp else [])
        with record(program, **settings).file.open("rb") as file:
            _, _, form, length, *_ = HEADER.unpack(file.read(HEADER.size))
            assert form == 1
            file.seek(0)
            (folder / str(index)).write_bytes(file.read(length))


@pytest.fixture(scope="module")
def fuzzer():
    parts = ("base", "report/model", "report/read", "report/output/text")
    sources = [source for part in parts for source in sorted((ROOT / part).rglob("*.c"))
               if not source.name.startswith("diff_")]
    return compile_program(
        TESTS / "system/fuzz/profile_reader.c", TESTS / "system/fuzz/nameless_symbolizer.c",
        *sources, build=Build("clang", "-O1"), instrument=False,
        flags=["-D_GNU_SOURCE", f"-I{ROOT}", f"-I{BUILD}", "-fsanitize=fuzzer,address,undefined",
               "-fno-sanitize-recover=all", "-ffunction-sections", "-Wl,--gc-sections", "-lz",
               "-lzstd",
               "-lm"])


@pytest.mark.slow
@pytest.mark.parametrize("add_seeds", [sealed_seeds, live_seeds], ids=["sealed", "live"])
def test_reader(fuzzer, add_seeds):
    corpus = Path("corpus")
    corpus.mkdir()
    add_seeds(corpus)
    runs = int(os.environ.get("TREEPROF_FUZZ_RUNS", 5000))
    result = execute(fuzzer, corpus, "-seed=1", f"-runs={runs}", "-malloc_limit_mb=64",
                     "-timeout=60", timeout=600 + runs / 50)
    assert f"Done {runs} runs" in result.stderr
