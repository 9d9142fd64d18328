"""Sampling and branch protection on aarch64, under qemu-user."""
import platform

import pytest

from support import Build, compile_program, execute
from support.other_builds import AARCH64, aarch64_shim, record_on_aarch64
from support.sampling import samples_under

pytestmark = [pytest.mark.slow,
              pytest.mark.skipif(platform.machine() == "aarch64", reason="needs a cross compiler")]


@pytest.mark.parametrize("kind", ["custom", "cpu"])
@pytest.mark.parametrize("instrument", [False, True], ids=["plain", "instrumented"])
@pytest.mark.parametrize("protection", ["none", "standard", "pac-ret+leaf+b-key"])
def test_sampled_stacks_are_true(protection, instrument, kind):
    build = Build(f"{AARCH64}-gcc", "-O2", (f"-mbranch-protection={protection}",))
    program = compile_program("system/platforms/known_stack.c", build=build,
                              instrument=instrument, flags=["-fno-ipa-cp"])
    run = record_on_aarch64(program, sample=kind)
    assert run.stderr == ""
    own = ("main", "compare", "recurse", "innermost", "[truncated]")
    assert sorted([name for name in node.path if name in own]
                  for node in run.profile.named("innermost") if samples_under(node)) == [
        ["main", "compare", "recurse", "recurse", "recurse", "innermost"],
        ["main", "recurse", "recurse", "recurse", "innermost"]]


def test_every_part_is_marked_as_protected():
    """Debian 12's own start files are not, so the linked library can't be."""
    objects = list(aarch64_shim().parent.glob("*.so.p/*.o"))
    assert any("forward" in each.name for each in objects)
    notes = execute(f"{AARCH64}-readelf", "--notes", *objects).stdout
    assert notes.count("AArch64 feature: BTI, PAC") == len(objects)
