"""--itt, through Intel's loader and a collector of our own."""
from pathlib import Path

from support import BUILD, CACHE, compile_program, record, record_with_run, require_file


def program() -> Path:
    require_file(BUILD / "libtreeprof-itt.so")
    return compile_program("shim/timeline/tasks.c")


def forwarded(*options: str) -> str:
    headers = require_file(CACHE / "ittapi/include/ittnotify.h").parent
    collector = compile_program("shim/timeline/collector.c", shared=True, instrument=False,
                                flags=["-I", headers])
    run = record_with_run(program(), options=options, env={
        "INTEL_LIBITTNOTIFY64": collector, "INTEL_ITTNOTIFY_GROUPS": "all"})
    assert run.profile.find("main/outer/work/inner").calls == 1
    assert run.stdout.count("(") == run.stdout.count("treeprof:")
    return run.stdout.replace("treeprof:", "").strip()


def test_spans_are_forwarded_as_they_happen() -> None:
    assert forwarded("--itt") == "outer( inner( work ) abandoned( ) a( ) b( ) )"


def test_functions_are_forwarded_on_request() -> None:
    assert forwarded("--itt-functions", "--timeline") == (
        "main( outer( work( inner( work ) ) escape( abandoned( ) ) a( ) b( ) ) )")


def test_nothing_is_forwarded_unasked() -> None:
    assert forwarded() == "work"


def test_without_a_collector_there_is_one_warning() -> None:
    run = record(program(), itt=1, env={"INTEL_LIBITTNOTIFY64": None})
    assert run.stderr.count("INTEL_LIBITTNOTIFY64") == 1 and run.stdout == "work "
    assert run.profile.calls("inner") == 1
