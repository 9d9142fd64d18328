"""docs/ci.md, run as written on a CMake project. Nothing is installed, and nothing is posted."""
import os
import re
from pathlib import Path

import pytest

from support import CACHE, TREEPROF, execute, require_module, require_tool
from support.sources import examples
from support.suite import copy_suite

pytestmark = pytest.mark.slow
(SCRIPT,), (WORKFLOW,), (BY_HAND,) = (examples("docs/ci.md", language)
                                      for language in ("bash", "yaml", "sh"))


def checkout(folder, **work):
    copy_suite(folder, **work)
    script = Path(folder, "ci/perf-gate.sh")
    script.parent.mkdir(exist_ok=True)
    script.write_text(SCRIPT)
    script.chmod(0o755)


def commit(folder):
    git = (require_tool("git"), "-C", folder, "-c", "user.name=test", "-c", "user.email=test@test")
    for words in ("init", "-b", "main"), ("add", "."), ("commit", "-m", "Change"):
        execute(*git, *words)


def pull_request(file, old, new):
    """Leaves the checkout as actions/checkout would. A faster build can't fail by chance."""
    checkout("head/source")
    commit("head/source")
    checkout("head/source", smallest=20, others=20)
    edit(Path("head/source", file), old, new)
    commit("head/source")


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def search_path():
    """The built command, and mocks that only log their arguments."""
    require_tool("ctest")
    mocks = Path("mocks").resolve()
    mocks.mkdir(exist_ok=True)
    for name in "gh", "apt-get", "curl":
        (mocks / name).write_text(f'#!/bin/sh\necho "$*" >>"{mocks}/{name}.log"\n')
        (mocks / name).chmod(0o755)
    return f"{mocks}:{TREEPROF.parent}:{os.environ['PATH']}"


def run_workflow(removes_tests=False, is_fork=False):
    """Whether the job passed, and its summary."""
    pull = "github.event.pull_request"
    values = {
        "vars.TREEPROF_DEB_URL": "deb-url", "github.token": "token", "github.repository": "o/r",
        f"{pull}.number": 7, f"{pull}.head.repo.full_name == github.repository": not is_fork,
        f"contains({pull}.labels.*.name, 'removes-tests')": removes_tests}
    (job,) = require_module("yaml").safe_load(WORKFLOW)["jobs"].values()
    summary = Path("summary.md").resolve()
    summary.write_text("")
    passed = True
    for step in job["steps"]:
        if "uses" in step:
            assert Path(step["with"]["path"]).is_dir()
        elif passed or step.get("if") == "${{ !cancelled() }}":
            variables = {name: str(values[text.strip("${} ")]).lower()
                         for name, text in step.get("env", {}).items()}
            result = execute("bash", "-eo", "pipefail", "-c", step["run"], status=None, env={
                **variables, "PATH": search_path(), "GITHUB_STEP_SUMMARY": summary})
            print(result.stdout, result.stderr)
            passed &= result.status == 0
    return passed, summary.read_text()


def test_the_linters_accept_the_workflow_and_the_script():
    Path("perf.yml").write_text(WORKFLOW)
    execute(require_tool(CACHE / "actionlint/bin/actionlint"), "-shellcheck",
            require_tool("shellcheck"), "perf.yml")
    execute("shellcheck", "-", stdin=SCRIPT)


def test_by_hand_it_names_the_slower_test():
    checkout("my app")
    edit("my app/CMakeLists.txt", "endforeach()", """endforeach()
        add_test(NAME source COMMAND check 1 ${PROJECT_SOURCE_DIR})
        add_test(NAME build COMMAND check 1 ${PROJECT_BINARY_DIR})""")
    commit("my app")
    edit("my app/check.c", "SMALLEST_WORK 100", "SMALLEST_WORK 500")
    edit("my app/check.c", "OTHERS_WORK 100", "OTHERS_WORK 20")
    result = execute("sh", "-c", BY_HAND, cwd="my app", env={"PATH": search_path()})
    assert "`check 1 build`" in result.stdout and "only in" not in result.stdout.lower()
    assert re.search(r"FAIL: regression in check 8 check\.c \(parse\): it rose", result.stdout)


def test_the_workflow_posts_a_missing_test_and_passes_with_the_label():
    pull_request("CMakeLists.txt", " 40)", ")")
    passed, summary = run_workflow()
    assert not passed and "NOT JUDGED: check 40 check.c: only in" in summary
    words = Path("mocks/gh.log").read_text().split()
    assert words[:-1] == ["pr", "comment", "7", "--body-file"]
    assert Path(words[-1]).read_text() == summary
    execute("git", "-C", "head/source", "worktree", "remove", "../../base/source")
    passed, summary = run_workflow(removes_tests=True)
    assert passed and "**PASS" in summary


def test_the_workflow_fails_a_crash_and_posts_nothing_for_a_fork():
    pull_request("check.c", "return state", "if (size == 12) abort(); return state")
    passed, summary = run_workflow(is_fork=True)
    assert not passed and "NOT JUDGED: check 12 check.c: a process did not reach" in summary
    assert not Path("mocks/gh.log").exists()


def test_the_workflow_says_so_if_there_is_no_comparison():
    pull_request("CMakeLists.txt", "(check check.c)", "(check lost.c)")
    passed, summary = run_workflow()
    assert not passed and "log" in summary and Path("mocks/gh.log").exists()
