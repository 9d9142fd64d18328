"""Runs each program in cases/ against the tree in its first comment: see docs/testing.md."""
import platform

import pytest

from support import BUILDS, Build, execute, record
from support.case import CASES
from support.compiler import KEEP_CALLS

# Adaptive mode rewrites the calls of the hooks, so it meets each form that they take.
CALL_FORMS = [Build("gcc", "-O2", ("-fno-plt",)), Build("gcc", "-O2", ("-flto",)),
              Build("clang", "-O2", ("-fno-plt", "-flto"))]
if platform.machine() == "x86_64":
    CALL_FORMS.append(Build("gcc", "-O2", ("-fcf-protection", "-Wl,-z,ibtplt")))

RUNS = [(build, mode) for build in BUILDS for mode in ("exact", "count", "adaptive")]
RUNS += [(build, "adaptive") for build in CALL_FORMS]
RUNS += [(Build("gcc", "-O2", KEEP_CALLS, lean=True), mode) for mode in ("exact", "adaptive")]


@pytest.mark.parametrize("case, build, mode", [
    pytest.param(case, build, mode, id=f"{case}-{build}-{mode}")
    for case in CASES for build, mode in RUNS if case.applies(build, mode)])
def test_case(case, build, mode):
    case.check(build, mode, run_plain=execute, run_recorded=record)


@pytest.mark.parametrize("case", [case for case in CASES if case.applies(Build(), "exact")],
                         ids=str)
def test_case_on_the_fallback_clock(case):
    def record_on_fallback(*command, **settings):
        return record(*command, clock="monotonic", **settings)

    case.check(Build(), "exact", run_plain=execute, run_recorded=record_on_fallback)
