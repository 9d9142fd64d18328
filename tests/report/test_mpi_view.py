"""`report --view mpi`, on profiles with chosen figures."""
import re
from pathlib import Path

import pytest

from support import treeprof
from support.synthetic import Node, Process, Thread, write

pytestmark = pytest.mark.command

MS = 10**6


def call(name, ms, calls=1, size=0, line=1):
    return Node(f"MPI_{name}", ms * MS, calls=calls, kind="wrapped", tag=f"app.c:{line}", file=None,
                line=0, module="libmpi", metrics={"mpi_ns": ms * MS, "mpi_bytes": size})


def job(*ranks, path="job"):
    """Each rank makes the given calls, and takes a second."""
    return write(Path(path), *(
        Process([Thread([Node("main", 1000 * MS - sum(each.wall for each in calls),
                              children=calls)])],
                rank=rank, duration=1000 * MS, metrics=["mpi_ns", "mpi_bytes"])
        for rank, calls in enumerate(ranks)))


def view(path, *options):
    return treeprof("report", "--view=mpi", "--width=0", *options, path).stdout


def waiting(path):
    """Each call's waiting time and late rank, in the order shown."""
    text = view(path, "--columns=waiting,late,call")
    return re.findall(r"^ *(?:~(\S+ \w+))? *(?:rank (\d+))? +MPI_(\w+) \[", text, re.M)


def test_each_ranks_share():
    text = view(job([call("Init", 100), call("Barrier", 400)], [call("Init", 100)]))
    assert "30.0% of the ranks' time, from 10.0% on rank 1 to 50.0% on rank 0" in text
    assert "MPI_Init and MPI_Finalize are 33.3% of that" in text


def test_waiting_is_told_from_moving_data():
    def rank(barrier_ms):
        return [call("Bcast", 500, size=10**9), call("Init", 200), call("Barrier", barrier_ms),
                call("Isend", 50, size=10**8), call("Wait", 100)]
    assert waiting(job(rank(100), rank(0), rank(100))) == [
        ("200 ms", "1", "Barrier"), ("", "", "Bcast"), ("", "", "Init"), ("", "", "Wait"),
        ("", "", "Isend")]


def test_ranks_that_take_turns_or_always_wait():
    turns = call("Allreduce", 300, calls=100, size=800)
    assert waiting(job([turns, call("Recv", 100, size=4)], [turns])) == [
        ("596 ms", "", "Allreduce"), ("100 ms", "", "Recv")]


def test_many_ranks_show_both_ends():
    text = view(job(*([call("Barrier", 10 * rank + 10)] for rank in range(40))), "--limit=4")
    assert re.findall(r"\(rank (\d+),", text) == ["39", "38", "1", "0"] and "and 36 more" in text


def test_profiles_without_calls():
    assert "No MPI call was recorded" in view(job([], []))
    plain = write(Path("plain"), Node("main", 10))
    assert "--with mpi" in treeprof("report", "--view=mpi", plain, status=2).stderr


def test_diff_follows_a_call_whose_line_has_moved():
    before = job([call("Barrier", 400, line=10), call("Barrier", 100, line=20)], path="before")
    after = job([call("Barrier", 400, line=13), call("Barrier", 100, line=23)], path="after")
    assert "removed" not in treeprof("diff", "--fail-above=10", before, after).stdout
    worse = job([call("Barrier", 400, line=13), call("Barrier", 400, line=23)], path="worse")
    result = treeprof("diff", "--metric=mpi_ns", "--fail-above=10", before, worse, status=1)
    assert re.search(r"500 ms +800 ms .* MPI_Barrier", result.stdout)


def test_cpu_samples_give_no_wall_time_of_a_rank():
    ranks = [Process([Thread([Node("main", MS)])], rank=rank, sample="cpu") for rank in (0, 1)]
    assert "2 ranks, cpu of each" in treeprof("report", write(Path("job"), *ranks)).stdout


def test_heading_does_not_say_that_its_shares_are_of_the_trees_metric():
    path = job([call("Barrier", 100)], [call("Barrier", 1)])
    assert "Shares, total and self" in treeprof("report", "--metric=cpu", path).stdout
    assert "Shares, total and self" not in view(path, "--metric=cpu")
