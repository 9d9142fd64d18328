"""The ranks of one job are one run, whatever launched them. MPICH is in cli/test_run.py."""
import os

import pytest

from support import CACHE, TREEPROF, compile_program, execute, load, require_tool, treeprof

IN_SLURM = {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 1, "SLURM_PROCID": 0}


def command(job):
    return "run", "-qo", f"{job}/%r.treeprof", compile_program("shim/cases/basic.c")


def runs(job):
    processes = load(f"{job}/0.treeprof", f"{job}/1.treeprof").processes
    assert [process.rank for process in processes] == [0, 1]
    return {process.run for process in processes}


def assert_one_run_each(*jobs):
    assert [len(runs(job)) for job in jobs] == [1] * len(jobs)
    assert len(set.union(*map(runs, jobs))) == len(jobs)


def test_intel_mpi():
    launcher = require_tool(CACHE / "intel-mpi/bin/mpiexec.hydra")
    for job in ("first", "second"):
        execute(launcher, "-launcher", "fork", "-localhost", "127.0.0.1", "-hosts", "127.0.0.1",
                "-n", 2, TREEPROF, *command(job),
                env={"PATH": f"{os.path.dirname(launcher)}:{os.environ['PATH']}"})
    assert_one_run_each("first", "second")


@pytest.mark.parametrize("rank_variable, job_variable, others", [
    ("FLUX_TASK_RANK", "FLUX_JOB_ID", {"FLUX_JOB_SIZE": 2, **IN_SLURM}),
    ("PALS_RANKID", "PALS_APID", {"SLURM_PROCID": 0}),
    ("SLURM_PROCID", "SLURM_STEP_ID", {**IN_SLURM, "SLURM_STEP_NUM_TASKS": 2})],
    ids=["flux", "pals", "slurm"])
def test_the_variables_of_a_scheduler(rank_variable, job_variable, others):
    for job in ("first", "second"):
        for rank in (0, 1):
            treeprof(*command(job), env={**others, rank_variable: rank, job_variable: job})
    assert_one_run_each("first", "second")


@pytest.mark.parametrize("variables", [
    {"FLUX_JOB_SIZE": 1, "FLUX_JOB_ID": "f1", "FLUX_TASK_RANK": 0}, IN_SLURM],
    ids=["flux", "slurm"])
def test_each_command_in_a_job_of_one_task_is_a_run(variables):
    for job in ("first", "second"):
        treeprof(*command(job), env={**variables, "PALS_APID": 1})
    assert load("first").process.run != load("second").process.run
