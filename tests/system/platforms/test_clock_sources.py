"""Which clock the shim reads, with the kernel's lists replaced in a private mount namespace."""
import platform
from pathlib import Path

import pytest

from support import compile_program, execute, missing, preload_variables, require_tool

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has a choice")


@pytest.mark.parametrize("current, available, expected", [
    ("tsc", "tsc hpet", "counter"),
    ("kvm-clock", "kvm-clock tsc acpi_pm", "counter if invariant"),
    ("kvm-clock", "kvm-clock acpi_pm", "monotonic"),
    ("hyperv_clocksource_tsc_page", "hyperv_clocksource_tsc_page acpi_pm", "monotonic"),
    ("hpet", "hpet tsc-early", "monotonic"),
    (None, None, "counter if invariant")])
def test_choice(current, available, expected):
    folder = Path("sys/devices/system/clocksource/clocksource0")
    folder.mkdir(parents=True)
    if current:
        (folder / "current_clocksource").write_text(f"{current}\n")
        (folder / "available_clocksource").write_text(f"{available} \n")
    private = (require_tool("unshare"), "--map-root-user", "--mount", "sh", "-c",
               'mount --bind sys /sys && exec env "$@"', "sh")
    if execute(*private, "true", status=None).status != 0:
        missing("permission for user namespaces")
    if expected == "counter if invariant":
        expected = "counter" if "nonstop_tsc" in Path("/proc/cpuinfo").read_text() else "monotonic"
    variables = preload_variables(output="p.treeprof").items()
    run = execute(*private, *(f"{name}={value}" for name, value in variables),
                  compile_program("system/platforms/chosen_clock.c"))
    assert (run.stdout, run.stderr) == (f"{expected}\n", "")
