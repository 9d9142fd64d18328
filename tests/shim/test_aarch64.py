"""The shim, cross-built for aarch64, runs the tree cases under qemu-user."""
import platform

import pytest

from support import Build, compile_program
from support.case import CASES
from support.compiler import KEEP_CALLS
from support.other_builds import AARCH64, execute_on_aarch64, record_on_aarch64

pytestmark = [pytest.mark.slow,
              pytest.mark.skipif(platform.machine() == "aarch64", reason="the cases ran natively")]

LEAN = Build(f"{AARCH64}-gcc", "-O2", KEEP_CALLS, lean=True)


@pytest.mark.parametrize("case, build, mode", [
    pytest.param(case, build, mode, id=f"{case}-{'lean' * build.lean}{build.level}-{mode}")
    for case in CASES if "native" not in case.options
    for build, mode in ((Build(f"{AARCH64}-gcc", "-O0"), "count"),
                        (Build(f"{AARCH64}-gcc", "-O2"), "exact"), (LEAN, "exact"))
    if case.applies(build, mode)
    and (not build.lean or str(case).startswith(("throw", "longjmp", "odd_frames")))])
def test_case(case, build, mode):
    case.check(build, mode, execute_on_aarch64, record_on_aarch64)


def test_lean_build_keeps_endless_tail_calls():
    program = compile_program("plugin/chains.c", "plugin/chains_other.c", build=LEAN)
    profile = record_on_aarch64(program, 1_000_000, mode="count").profile
    assert profile.calls("is_odd") == profile.calls("branch") == 500_000
    assert profile.find("main/make/make_in_other_file").calls == 100
