"""Helpers for tests and benchmarks. A typical test:

    from support import compile_program, expect_tree, record, treeprof

    def test_example():
        program = compile_program("shim/core/example.c")  # under tests/
        run = record(program, "argument", mode="count")  # under the preload
        assert run.profile.find("main/parse").calls == 3
        expect_tree(run.profile, '''
            main
              parse x3
        ''')
        assert "parse" in treeprof("report", run.file).stdout

Each test starts in its own empty folder (pytest's tmp_path).

Mark tests of the command with `pytestmark = pytest.mark.command`: scripts/test runs them again
with TREEPROF (the command) built under ASan and UBSan. SANITIZED is then true, and limits on
address space don't work. The shim is never sanitized. Mark long tests `pytest.mark.slow`:
they start first, and are not repeated. statistical.py has the checks of sampled figures.
"""
from .compiler import BUILDS, INSTRUMENT, LEAN, LEAN_BUILDS, Build, compile_program, compile_text
from .expected import expect_tree
from .paths import BUILD, CACHE, ROOT, SANITIZED, SHIM, TESTS, TREEPROF
from .process import Result, environment, execute, treeprof
from .profile import Node, Process, Profile, Thread, load
from .recording import Recording, noted, preload_variables, record, record_with_run
from .tools import missing, require_file, require_module, require_tool

__all__ = [
    "BUILD", "BUILDS", "CACHE", "INSTRUMENT", "LEAN", "LEAN_BUILDS", "ROOT", "SANITIZED", "SHIM",
    "TESTS", "TREEPROF", "Build", "Node", "Process", "Profile", "Recording", "Result", "Thread",
    "compile_program", "compile_text", "environment", "execute", "expect_tree", "load", "missing",
    "noted", "preload_variables", "record", "record_with_run", "require_file", "require_module",
    "require_tool", "treeprof",
]
