"""Programs that others wrote: their results don't change, and the counts equal other tools'."""
import json
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from support import (INSTRUMENT, LEAN, Build, compile_program, execute, load, record,
                     require_file, require_tool)
from support.real import DUKTAPE, JSON, STB_IMAGE
from support.shim import assert_no_repairs, each_mode

pytestmark = pytest.mark.slow

GOOGLETEST = Path("/usr/src/googletest/googletest")


def calls_by_name(profile):
    calls = Counter()
    for node in profile.nodes:
        if node.kind == "function":
            calls[node.name] += node.calls
    return calls


@pytest.mark.parametrize("build", [Build("gcc", "-O2"), Build("clang", "-O0")], ids=str)
@pytest.mark.parametrize("real", [STB_IMAGE, JSON], ids=str)
def test_counts_equal_those_of_uftrace(real, build):
    program = real.compile(build)
    run = record(program, 1)
    assert (run.stdout, run.stderr) == (execute(program, 1).stdout, "")
    assert_no_repairs(run.profile)

    uftrace = require_tool("uftrace")
    execute(uftrace, "record", "--no-libcall", "--no-event", program, 1, timeout=600)
    report = execute(uftrace, "report", "--demangle=no", "--output-fields=call", timeout=600).stdout
    shutil.rmtree("uftrace.data")
    rows = re.findall(r"^ *(\d+) +(\S+)$", report, re.M)
    names = execute("c++filt", "--no-verbose",
                    stdin="\n".join(name for _, name in rows)).stdout.splitlines()
    ours = calls_by_name(run.profile)
    theirs = Counter()
    for (calls, _), name in zip(rows, names):
        theirs[name] += int(calls)
    assert ours.total() == theirs.total() > 100_000
    shared = ours.keys() & theirs.keys()
    assert len(shared) > 0.9 * len(theirs)
    assert {name: ours[name] for name in shared} == {name: theirs[name] for name in shared}
    # Demanglers spell a few names differently, and uftrace has none for a library's function.
    assert sorted(ours.values()) == sorted(theirs.values())


@pytest.mark.parametrize("arguments", [[2], [200, "errors"]], ids=["work", "errors"])
def test_duktape_counts_equal_those_of_gcov(arguments, tmp_path):
    """Duktape seeds its hashes and pivots anew in each run, so both must count the same run."""
    # gcov can't count a function that is always inlined.
    program = DUKTAPE.compile(Build("gcc", "-O0"), flags=["--coverage", "-Dalways_inline=unused"])
    run = record(program, *arguments, env={"GCOV_PREFIX": tmp_path, "GCOV_PREFIX_STRIP": 100})
    assert_no_repairs(run.profile)
    theirs = Counter()
    for notes in program.parent.glob("*.gcno"):
        shutil.copy(notes, tmp_path)
        report = json.loads(execute("gcov", "--json-format", "--stdout", notes.name).stdout)
        theirs.update({function["name"]: function["execution_count"]
                       for file in report["files"] for function in file["functions"]})
    ours = calls_by_name(run.profile)
    assert theirs.total() > 100_000 and len(+theirs) > 300
    assert {name: ours[name] for name in theirs} == dict(theirs)


@pytest.mark.xdist_group("duktape")
@each_mode
@pytest.mark.parametrize("build", [Build("gcc", "-O2"), Build("clang", "-O0"), LEAN], ids=str)
def test_duktape_throws_and_catches(build, mode):
    program = DUKTAPE.compile(build)
    run = record(program, 300, "errors", mode=mode)
    assert (run.stdout, run.stderr) == (execute(program, 300, "errors").stdout, "")
    assert_no_repairs(run.profile)
    assert run.profile.find("main/print_result").calls == 1
    assert not run.profile.named("[deeper]")
    if mode != "adaptive":
        assert run.profile.calls("duk_err_longjmp") >= 1500


def outcomes(report):
    suites = json.loads(Path(report).read_text())["testsuites"]
    return {(suite["name"], test["name"]): (test["result"], "failures" in test)
            for suite in suites for test in suite["testsuite"]}


SUITES = ["gtest_unittest", "googletest-death-test-test", "googletest-death-test_ex_test",
          "googletest-port-test"]
GOOGLETEST_RUNS = [(Build(compiler, "-O0"), suite) for compiler in ("gcc", "clang")
                   for suite in SUITES]
GOOGLETEST_RUNS += [(LEAN, suite) for suite in SUITES[1:]]  # The first takes minutes to optimise.


@pytest.mark.parametrize("build, suite", GOOGLETEST_RUNS, ids=str)
def test_googletest_passes_its_own_tests(build, suite):
    """They fork, clone, exec, throw and start threads."""
    # With the plain flag, clang's calls for std::string's inlined parts fail to link.
    instrument = INSTRUMENT + "-after-inlining" if build.compiler == "clang" else True
    flags = [f"-I{require_file(GOOGLETEST)}", f"-I{GOOGLETEST}/include", "-g1",
             "-DGTEST_ENABLE_CATCH_EXCEPTIONS_=1"]
    parts = ["gtest-all.cc"] if suite.endswith("_ex_test") else ["gtest-all.cc", "gtest_main.cc"]
    objects = [compile_program(GOOGLETEST / "src" / part, build=build, flags=[*flags, "-c"],
                               instrument=instrument, name="part.o") for part in parts]
    program = compile_program(GOOGLETEST / f"test/{suite}.cc", build=build,
                              instrument=instrument, flags=[*flags, *objects])
    execute(program, "--gtest_output=json:plain.json")
    assert outcomes("plain.json")
    for mode in ("exact", "adaptive"):
        run = record(program, "--gtest_output=json:recorded.json", mode=mode, timeout=900)
        assert outcomes("recorded.json") == outcomes("plain.json")
        [own] = run.folder.glob(f"*.{run.pid}.treeprof")
        profile = load(own)
        assert profile.process.complete and not profile.named("[deeper]")
        runs = profile.named("testing::TestInfo::Run")
        assert len({tuple(node.path) for node in runs}) == 1
        ran = [result for result, _ in outcomes("plain.json").values() if result != "SUPPRESSED"]
        assert sum(node.calls for node in runs) >= len(ran)
        shutil.rmtree(run.folder)
