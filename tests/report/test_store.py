"""Profile files: choosing, reading, merging, sealing and writing them."""
import os
import random
import re
import resource
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest

from support import (SANITIZED, SHIM, TREEPROF, compile_text, environment, execute, load,
                     preload_variables, record, require_tool, treeprof)
from support.synthetic import (ADDED_BYTES, HEADER, SECTION, Event, Node, Process, Thread,
                               rich_process, with_checksum, write, write_random)

pytestmark = pytest.mark.command

MS = 10**6
FILE = Path("a.treeprof")
OUT = Path("out.treeprof")


def everything(path):
    views = [("report", "--view", view) for view in ("tree", "locks", "ranks")]
    views += [("report", "--source", "a.h"), ("export", "--format", "json"),
              ("export", "--format", "chrome")]
    return [treeprof(*view, path).stdout for view in views]


def refusal(path, **how):
    result = treeprof("report", path, status=2, **how)
    assert result.stderr.count("\n") == 1 and str(path) in result.stderr and not result.stdout
    return result.stderr


def test_a_merge_keeps_everything():
    write(FILE, rich_process(0), rich_process(1))
    treeprof("merge", "-o", OUT, FILE)
    assert everything(OUT) == everything(FILE)
    assert OUT.stat().st_size == FILE.stat().st_size + 2 * ADDED_BYTES["processes"]
    assert stat.S_IMODE(OUT.stat().st_mode) == 0o600


def test_longer_records_and_unknown_sections_are_skipped():
    assert everything(write(FILE, rich_process(), padding=13)) == everything(
        write(OUT, rich_process()))


def test_size_of_a_timeline_event():
    def size(events):
        node = Node("f")
        write(FILE, Thread([node], events=[Event(i, node=node) for i in range(events)]))
        return len(treeprof("merge", "-o", "-", FILE).stdout_bytes)
    assert size(1001) - size(1) <= 40 * 1000


def large_profile():
    """Writes FILE with every section plain, and OUT with those that are large compressed."""
    nodes = [Node(f"f{i % 150}", i + 1, tag=i // 150, calls=i + 1) for i in range(12000)]
    events = [Event(i * MS, node=nodes[i % 7]) for i in range(30000)]
    write(FILE, rich_process(), Process([Thread(nodes[:9000], events=events),
                                         Thread(nodes[9000:], tid=99)], pid=99))
    treeprof("merge", "-o", OUT, FILE)
    data = OUT.read_bytes()
    places = (HEADER.size + i * SECTION.size for i in range(HEADER.unpack_from(data)[6]))
    return data, [at for at in places if SECTION.unpack_from(data, at)[0] > 2**16]


def test_large_sections_are_compressed():
    data, compressed = large_profile()
    assert HEADER.unpack_from(data)[1] == 2 and len(compressed) == 2
    assert len(data) * 5 < FILE.stat().st_size
    assert everything(OUT) == everything(FILE)
    assert treeprof("report", "-", stdin=data).stdout == treeprof("report", FILE).stdout


def test_a_small_profile_stays_in_the_first_version():
    write(FILE, rich_process())
    assert HEADER.unpack_from(treeprof("merge", "-o", "-", FILE).stdout_bytes)[1] == 1


@pytest.mark.parametrize("kind", ["wrapped", "region"])
def test_a_kind_that_the_first_version_lacks_needs_the_second(kind):
    write(FILE, Node("main", children=[Node("write", MS, kind=kind)]))
    assert HEADER.unpack_from(treeprof("merge", "-o", "-", FILE).stdout_bytes)[1] == 2


def test_damage_to_a_compressed_section_takes_little_memory():
    data, (nodes, _) = large_profile()
    kind, size, offset, count = SECTION.unpack_from(data, nodes)
    threads = SECTION.unpack_from(data, nodes - SECTION.size)
    for section, claimed in (((kind, size, offset, 2**32), 2**32 - 1),
                             ((kind, size, offset, 2**63), None),
                             ((kind, size, offset + 1, count), None),
                             ((kind, size, len(data), count), None),
                             ((kind, 2**20, offset, count), None)):
        edited = bytearray(data)
        SECTION.pack_into(edited, nodes, *section)
        if claimed:  # The nodes of the last thread.
            struct.pack_into("<I", edited, threads[2] + threads[1] * (threads[3] - 1) + 20, claimed)
        FILE.write_bytes(with_checksum(edited))
        assert "damaged" in refusal(FILE, preexec_fn=small_limits)


def test_merging_merged_files_equals_merging_at_once():
    files = [write(Path(f"{rank}.treeprof"), rich_process(rank)) for rank in range(6)]
    treeprof("merge", "-o", OUT, *files)
    treeprof("merge", "-o", "odd", *files[::-2])
    treeprof("merge", "-o", "even", *files[::2])
    treeprof("merge", "-o", "odd", "odd", "even")
    assert Path("odd").read_bytes() == OUT.read_bytes()


def test_a_process_counts_once():
    for name, calls in (("early", 1), ("late", 5)):
        write(Path(f"{name}.treeprof"),
              Process([Thread([Node("f", calls=calls)])], pid=9, complete=False, duration=calls))
    assert "left out 1 copy" in treeprof("merge", "-o", OUT, ".").stderr
    assert load(".").calls("f") == 5


def test_ranks():
    def rank(number, *children):
        return Process([Thread([Node("main", MS, children=children)])], rank=number,
                       host=f"node{number}")
    write(FILE, rank(2, Node("io", 3 * MS)), rank(0, Node("io", MS)),
          rank(1, Node("solve", 9 * MS)), rank(0, Node("io", 4 * MS)))
    summary = "min 4.00 ms, mean 7.00 ms, max 10.0 ms; slowest: rank 1 on node1"
    assert summary in treeprof("merge", "-o", OUT, FILE).stderr
    for view in ("tree", "flat", "leaves"):
        text = treeprof("report", "--view", view, OUT).stdout
        assert summary in text
        assert re.search(r" 0 ns +2\.67 ms +5\.00 ms +rank 0 +io ", text)
    processes = treeprof("report", "--view=ranks", OUT).stdout
    assert re.findall(r"rank (\d), pid", processes) == ["1", "0", "2", "0"]


def test_under_mpirun():
    Path("job.c").write_text("""
        #include <mpi.h>
        static void step(void) {}
        int main(int argc, char **argv) {
            int rank;
            MPI_Init(&argc, &argv);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            for (int i = 0; i < (rank == 1 ? 70 : 10); i++) step();
            return MPI_Finalize();
        }""")
    execute(require_tool("mpicc.mpich"), "-g", "-finstrument-functions", "job.c", "-o", "job")
    execute(require_tool("mpirun.mpich"), "-launcher", "fork", "-n", 3, "-genv", "LD_PRELOAD", SHIM,
            "-genv", "TREEPROF_OUTPUT", "ranks/%r.treeprof", "./job")
    assert sorted(os.listdir("ranks")) == ["0.treeprof", "1.treeprof", "2.treeprof"]
    treeprof("merge", "-o", OUT, "ranks")
    assert [(p.rank, p.calls("step")) for p in load(OUT).processes] == [(0, 10), (1, 70), (2, 10)]
    assert re.search(r" 10 +30 +70 +rank 1 +step", treeprof("report", "--metric=calls", OUT).stdout)


def test_newest_run():
    assert "no *.treeprof file in the current folder" in treeprof("report", status=2).stderr
    for name, run, started in (("new1", "b", 30), ("new2", "b", 10), ("old", "a", 20)):
        write(Path(f"{name}.treeprof"),
              Process([Thread([Node(name, MS)])], run=run * 16, started=started))
    result = treeprof("report")
    assert "new1.treeprof and 1 more" in result.stderr
    assert "new2" in result.stdout and "old" not in result.stdout
    assert "merging 2 runs" in treeprof("report", ".").stderr
    write(FILE, Process([Thread([Node("f")])], rank=3))
    assert "one rank of a job" in treeprof("report").stderr
    Path("newer.treeprof").touch()
    assert "newer.treeprof: the file is empty" in treeprof("report", status=2).stderr


def test_reads_a_pipe():
    data = write(FILE, rich_process()).read_bytes()
    assert treeprof("report", "/dev/stdin", stdin=data).stdout == treeprof("report", FILE).stdout
    assert "not a treeprof profile" in refusal("/dev/zero")


@pytest.mark.parametrize("spoil, cause", [
    (lambda data: b"", "empty"),
    (lambda data: b"\x7fELF" + bytes(200), "not a treeprof profile"),
    (lambda data: data[:5], "truncated"),
    (lambda data: data[:-1], "truncated"),
    (lambda data: data + b"\n", "damaged"),
    (lambda data: data[:8] + struct.pack("<I", 3) + data[12:], "version 3 needs a newer treeprof"),
    (lambda data: data[:700] + bytes([data[700] ^ 1]) + data[701:], "checksum"),
])
def test_bad_files(spoil, cause):
    data = spoil(write(FILE, rich_process()).read_bytes())
    FILE.write_bytes(data)
    OUT.write_text("precious")
    assert cause in refusal(FILE)
    assert cause in treeprof("seal", FILE, status=2).stderr
    assert cause in treeprof("merge", "-o", OUT, FILE, status=2).stderr
    assert (FILE.read_bytes(), OUT.read_text()) == (data, "precious")
    assert "No such file" in refusal("absent")


def small_limits():
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (128 << 20, 128 << 20))


def test_damage_behind_a_right_checksum_takes_little_memory():
    data = write(FILE, rich_process()).read_bytes()
    table_end = HEADER.size + 12 * SECTION.size
    offsets = random.Random(1).sample(range(table_end, len(data) - 4, 4), 60)
    for offset in [HEADER.size - 8, *range(HEADER.size + 16, table_end, SECTION.size), *offsets]:
        FILE.write_bytes(with_checksum(data[:offset] + b"\xf0\xff\xff\x7f" + data[offset + 4:]))
        result = treeprof("report", FILE, status=None, preexec_fn=small_limits)
        assert result.status == 0 or (result.status == 2 and "damaged" in result.stderr)


def test_a_failed_write_keeps_the_old_file():
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
    write_random(FILE, 1000)
    OUT.write_text("precious")
    result = treeprof("merge", "-o", OUT, FILE, status=2, preexec_fn=limit_file_size)
    assert "out.treeprof: File too large" in result.stderr
    assert OUT.read_text() == "precious" and sorted(os.listdir()) == [FILE.name, OUT.name]


def test_seal_repeats_the_warnings():
    write(FILE, Process([Thread([Node("app+0x10", 1)])], warnings=["app has changed"]))
    assert "app has changed" in treeprof("seal", FILE).stderr
    assert treeprof("seal", "-q", FILE).stderr == ""


def test_special_outputs_are_never_replaced():
    write(FILE, Node("main", 1))
    Path("target").write_text("precious")
    OUT.symlink_to("target")
    assert "symbolic link" in treeprof("merge", "-o", OUT, FILE, status=2).stderr
    assert Path("target").read_text() == "precious" and OUT.is_symlink()
    os.mkdir("folder")
    assert "Is a directory" in treeprof("merge", "-o", "folder", FILE, status=2).stderr
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        treeprof("merge", "-o", "pipe", FILE)
        assert pipe.read() == treeprof("merge", "-o", "-", FILE).stdout_bytes
    assert Path("pipe").is_fifo()


def test_a_document_keeps_its_mode_and_its_link():
    write(FILE, Node("main", 1))
    Path("target").touch()
    os.chmod("target", 0o640)
    Path("link").symlink_to("target")
    treeprof("export", "--format", "folded", "-o", "link", FILE)
    assert Path("link").is_symlink() and Path("target").read_text() == "main 1\n"
    assert stat.S_IMODE(os.stat("target").st_mode) == 0o640


WAITER = """
    #include <stdlib.h>
    #include <unistd.h>
    static void work(void) {}
    int main(int argc, char **argv) {
        for (int i = argc > 1 ? atoi(argv[1]) : 3; i > 0; i--) work();
        char byte;
        return write(1, "x", 1) != 1 || read(0, &byte, 1) != 0;
    }"""


def form(path):
    with path.open("rb") as file:
        return HEADER.unpack(file.read(HEADER.size))[2]


def test_seal_waits_for_the_end_and_may_run_twice_at_once():
    variables = environment(preload_variables(output=FILE))
    with subprocess.Popen([compile_text(WAITER)], env=variables, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as program:
        program.stdout.read(1)
        assert f"ctl {program.pid} snapshot" in treeprof("seal", FILE, status=2).stderr
        assert "still running" in treeprof("report", FILE).stdout
        program.kill()
    sealers = [subprocess.Popen([TREEPROF, "seal", "--quiet", FILE]) for _ in range(6)]
    assert [sealer.wait() for sealer in sealers] == [0] * 6
    assert form(FILE) == 2 and os.listdir() == [FILE.name]
    assert load(FILE).calls("work") == 3
    sealed = FILE.stat()
    assert treeprof("seal", "-q", FILE).stderr == ""
    assert (FILE.stat().st_ino, stat.S_IMODE(sealed.st_mode)) == (sealed.st_ino, 0o600)


def test_size_does_not_depend_on_the_calls():
    program = compile_text(WAITER)
    assert len({record(program, calls).file.stat().st_size for calls in ("000010", "100000")}) == 1
