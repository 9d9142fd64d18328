"""--with mpi, under MPICH and Open MPI."""
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support import (ROOT, TESTS, Build, compile_program, compile_text, record, record_with_run,
                     require_tool, treeprof)
from support.mpi import LIBRARIES, LOCAL_ONLY, MPICH, OPEN_MPI
from support.other_builds import AARCH64, QEMU_VARIABLES, aarch64_shim, qemu

each_library = pytest.mark.parametrize("mpi", LIBRARIES, ids=str)


def leaves(process):
    return [node for node in process.nodes if node.kind == "wrapped" and "MPI_" in node.name]


def own(node, metric):
    return node.metrics.get(metric, 0)


def figures(process):
    """The calls and bytes of each function and calling line."""
    calls, sizes = Counter(), Counter()
    for leaf in leaves(process):
        calls[leaf.name, leaf.tag] += leaf.calls
        sizes[leaf.name, leaf.tag] += own(leaf, "mpi_bytes")
    return {key: (calls[key], sizes[key]) for key in calls}


@each_library
def test_counts_and_bytes_are_the_programs(mpi):
    run = mpi.record(3, mpi.compile("shim/mpi/bytes.c"))
    assert [process.rank for process in run.profile.processes] == [0, 1, 2]
    for process in run.profile.processes:
        expected = {}
        for name, line, size in map(str.split, open(f"calls.{process.rank}")):
            key = name.removesuffix("_c"), f"bytes.c:{line}"
            calls, sizes = expected.get(key, (0, 0))
            expected[key] = calls + 1, sizes + int(size)
        assert figures(process) == expected
        assert not process.warnings
        assert {leaf.parent.name for leaf in leaves(process) if "File" in leaf.name} == {"files"}


@each_library
@pytest.mark.parametrize("interface", ["HEADER", "MODULE", "F08"])
def test_fortran(mpi, interface):
    program = mpi.compile("shim/mpi/ring.F90", flags=[f"-D{interface}", "-ffree-line-length-none"])
    source = (TESTS / "shim/mpi/ring.F90").read_text().splitlines()
    lines = {found[1]: f"ring.F90:{number}" for number, line in enumerate(source, 1)
             if (found := re.search(r"call MPI_(\w+)", line))}
    expected = {"Isend": (5, 4000), "Recv": (5, 4000), "Wait": (5, 0), "Sendrecv": (1, 32),
                "Allreduce": (1, 24), "File_open": (1, 0), "Barrier": (1, 0)}
    for process in mpi.record(2, program).profile.processes:
        found = figures(process)
        for name, value in expected.items():
            assert found.pop((f"MPI_{name}", lines[name])) == value
        # gfortran's debug data gives these the line of the program's heading.
        assert [(name, value) for (name, _), value in found.items()] == [
            (f"MPI_{name}", (1, 0)) for name in ("Init", "File_close", "Finalize")]
        assert not process.warnings
    assert Path("named.data").exists()


@pytest.mark.parametrize("mpi, options, instrument", [
    (MPICH, "--mode=exact", True), (OPEN_MPI, "--mode=adaptive", True),
    (OPEN_MPI, "--mode=count", True), (MPICH, "--sample=cpu", False),
    (OPEN_MPI, "--sample=wall", False), (OPEN_MPI, "--with=io,locks", True)], ids=str)
def test_times_are_the_programs(mpi, options, instrument):
    run = mpi.record(3, mpi.compile("shim/mpi/late.c", instrument=instrument), options=[options])
    for process in run.profile.processes:
        measured = map(int, Path(f"times.{process.rank}").read_text().split())
        for (function, name), ns in zip([("meet", "MPI_Barrier"), ("pass", "MPI_Recv")], measured):
            found = [leaf for leaf in leaves(process) if leaf.name == name]
            assert [leaf.path[:-1] for leaf in found] == [["main", function]] * (ns > 0)
            recorded = sum(own(leaf, "mpi_ns") for leaf in found)
            assert abs(recorded - ns) < 0.05 * process.duration_ns
    view = treeprof("report", "--view=mpi", "--width=0", run.folder).stdout
    assert re.search(r"rank 2 +MPI_Barrier \[late.c:\d+\] < meet < main\n", view)


def test_views_and_exports_have_the_figures():
    folder = MPICH.record(3, MPICH.compile("shim/mpi/bytes.c"), options=["--timeline"]).folder
    folded = treeprof("export", "-f", "folded", "-m", "mpi_bytes", folder).stdout
    assert re.search(r"main;collectives;MPI_Bcast \[bytes.c:\d+\] 1200\n", folded)
    assert "mpi_bytes" in treeprof("export", "-f", "csv", folder).stdout.splitlines()[0]
    assert treeprof("export", "-f", "chrome", folder).stdout.count('"name":"MPI_Scan') == 3
    assert re.search(r" 1\.17 KiB .* MPI_Bcast", treeprof(
        "report", "--view=mpi", "--metric=mpi_bytes", "--limit=1", folder).stdout)
    assert "--view mpi" in treeprof("report", "--view=summary", folder).stdout


def test_share_is_of_the_recorded_time_and_has_a_call_that_never_returns():
    program = MPICH.compile("shim/mpi/stuck.c")
    run = record_with_run(program, options=["--with=mpi", "--paused", "--mode=count"],
                          env=LOCAL_ONLY, status=None)
    [leaf] = [leaf for leaf in leaves(run.profile.process) if leaf.calls]
    assert leaf.name == "MPI_Recv" and own(leaf, "mpi_ns") > 100e6
    share = re.search(r"MPI took ([\d.]+)%", treeprof("report", "--view=mpi", run.file).stdout)
    assert float(share[1]) > 80


@each_library
def test_callbacks_that_call_mpi_or_jump_out(mpi):
    process = mpi.record(1, mpi.compile("shim/mpi/callbacks.c")).profile.process
    assert [(leaf.parent.name, leaf.name) for leaf in leaves(process)] == [
        ("main", "MPI_Init"), ("main", "MPI_Send"), ("after_the_jump", "MPI_Barrier"),
        ("main", "MPI_Bcast"), ("main", "MPI_Finalize")]
    finalize = leaves(process)[-1]
    assert [child.name for child in finalize.children] == ["clean_up"]
    assert own(finalize, "mpi_ns") == pytest.approx(finalize.wall_ns, rel=0.01)


@each_library
def test_library_in_a_plugins_own_scope(mpi):
    host = compile_text("""
        #include <dlfcn.h>
        int main(int argc, char **argv)
        {
            return ((int (*)(void))dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "main"))();
        }""", instrument=False)
    plugin = mpi.compile("shim/mpi/callbacks.c", instrument=False, shared=True)
    process = mpi.record(1, host, plugin).profile.process
    [broadcast] = [leaf for leaf in leaves(process) if leaf.name == "MPI_Bcast"]
    assert (broadcast.calls, own(broadcast, "mpi_bytes")) == (1, 4)
    assert broadcast.tag.startswith("callbacks.c:") and not process.warnings


def test_tool_that_defines_the_names_itself():
    tool = compile_text("""
        int PMPI_Barrier(int comm);
        int MPI_Barrier(int comm) { return PMPI_Barrier(comm) + 0 * PMPI_Barrier(comm); }
        """, flags=["-c"], instrument=False)
    process = MPICH.record(1, MPICH.compile("shim/mpi/callbacks.c", flags=[tool])).profile.process
    assert [leaf.calls for leaf in leaves(process) if leaf.name == "MPI_Barrier"] == [1, 1]


def test_unknown_library_gets_one_warning_and_its_calls_are_timed():
    stubs = compile_program("shim/mpi/unknown.c", flags=["-DLIBRARY"], instrument=False,
                            shared=True)
    run = record_with_run(compile_program("shim/mpi/unknown.c", flags=[stubs]),
                          options=["-q", "--with=mpi"])
    assert run.stderr.count("\n") == 1 and "mpi_bytes is left out" in run.stderr
    [leaf] = leaves(run.profile.process)
    assert leaf.calls == 3 and own(leaf, "mpi_ns") > 3e6 and not own(leaf, "mpi_bytes")


@pytest.mark.slow
def test_arguments_on_aarch64():
    build = Build(f"{AARCH64}-gcc", flags=("-mbranch-protection=standard",))
    stubs = compile_program("shim/mpi/unknown.c", build=build, flags=["-DLIBRARY"], shared=True,
                            instrument=False)
    program = compile_program("shim/mpi/unknown.c", build=build, flags=[stubs])
    preload = f"LD_PRELOAD={aarch64_shim()}:{aarch64_shim().with_name('libtreeprof-mpi.so')}"
    run = record(*qemu(), "-E", preload, program, env=QEMU_VARIABLES, **{"with": "mpi"})
    [leaf] = leaves(run.profile.process)
    assert leaf.calls == 3 and leaf.tag.startswith("unknown.c:")


def test_program_without_mpi_gets_one_warning():
    run = record_with_run(compile_program("shim/cases/basic.c"), options=["-q", "--with=mpi"])
    assert run.stderr.count("\n") == 1 and "called no shared MPI library" in run.stderr
    assert run.profile.calls("main") == 1


def test_table_agrees_with_the_standards_header():
    header = subprocess.run([require_tool("mpicc.mpich"), "-E", "-P", "-x", "c", "-"], text=True,
                            input="#include <mpi.h>", capture_output=True, check=True).stdout
    declared = dict(re.findall(r"\bint MPI_(\w+) ?\(([^)]*)\)", header))
    rows = re.findall(r"X\((\w+), (\w+), (\d+), (\d),",
                      (ROOT / "include/internal/mpi_calls.h").read_text())
    assert len(rows) > 100
    for name, fortran, count, strings in rows:
        parameters = [] if declared[name] == "void" else declared[name].split(",")
        texts = [each for each in parameters if "char " in each and "***" not in each]
        assert (fortran, int(count), int(strings)) == (name.lower(), len(parameters), len(texts))
