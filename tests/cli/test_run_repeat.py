"""`treeprof run --repeat`."""
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import TREEPROF, compile_text, environment, treeprof

pytestmark = pytest.mark.command


def program():
    """Echoes a line and its blocked signals, and then ends as the argument for this run says."""
    return compile_text(r"""
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        static void leave(int signal) { _exit(signal * 0); }
        int main(int argc, char **argv)
        {
            FILE *tally = fopen("tally", "a");
            long run = ftell(tally) + 1;
            fputc('.', tally);
            fclose(tally);
            char line[16] = "none";
            sigset_t blocked;
            sigprocmask(SIG_BLOCK, NULL, &blocked);
            signal(SIGTERM, leave);
            printf("%s %d\n", scanf("%15s", line) ? line : "", sigismember(&blocked, SIGTERM));
            fflush(stdout);
            const char *end = run < argc ? argv[run] : "0";
            if (strcmp(end, "abort") == 0)
                abort();
            while (strcmp(end, "wait") == 0)
                pause();
            return atoi(end);
        }""")


def count_runs(folder):
    return json.loads(treeprof("diff", "-f", "json", folder, folder).stdout)["after"]["runs"]


@pytest.mark.parametrize("variables", [{}, {"PMIX_RANK": 0, "PMIX_NAMESPACE": "job"}], ids=len)
def test_each_repeat_is_a_run_with_one_summary_for_all(variables):
    result = treeprof("run", "--repeat", 3, "-o", "out/", program(), env=variables)
    assert result.stdout == "none 0\n" * 3
    assert result.stderr.count("next: ") == 1 and "last of 3 runs" in result.stderr
    assert count_runs("out") == 3


def test_each_repeat_reads_the_same_input_file():
    Path("input").write_text("skipped wanted")
    with open("input") as file:
        os.lseek(file.fileno(), len("skipped"), os.SEEK_SET)
        result = subprocess.run([TREEPROF, "run", "-q", "--repeat=2", program()], stdin=file,
                                env=environment(), capture_output=True, check=True)
    assert (result.stdout, result.stderr) == (b"wanted 0\n" * 2, b"")


@pytest.mark.parametrize("endings, status, runs", [
    (["0", "3", "4"], 3, 4), (["0", "abort"], 128 + signal.SIGABRT, 2)])
def test_goes_on_after_a_failure_but_not_after_a_signal(endings, status, runs):
    result = treeprof("run", "-q", "--repeat=4", "-o", "out/", program(), *endings, status=status)
    assert count_runs("out") == runs
    assert ("stopped after run 2 of 4" in result.stderr) == (runs == 2)


def test_stops_when_told_to_although_the_program_exits_cleanly():
    with subprocess.Popen([TREEPROF, "run", "-q", "--repeat=9", "-o", "out/", program(), "wait"],
                          env=environment(), stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE) as launcher:
        launcher.stdout.readline()
        launcher.terminate()
    assert count_runs("out") == 1


@pytest.mark.parametrize("words, status, cause", [
    (["--repeat=0", "true"], 125, "1 or more"), (["--repeat=x", "true"], 125, "whole number"),
    (["--repeat=2", "-o", "one.treeprof", "true"], 125, "%p"),
    (["--repeat=2", "-o", "100%%p.treeprof", "true"], 125, "%p"),
    (["--repeat=2", "./absent"], 127, "can't run"), (["--repeat=2", "true"], 0, "instrumented")])
def test_a_mistake_is_told_once(words, status, cause):
    lines = treeprof("run", *words, status=status).stderr.splitlines()
    assert sum(cause in line for line in lines) == 1, lines
