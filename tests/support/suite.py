"""A CMake project with ten tests, for trying the gate under ctest."""
import shutil
from pathlib import Path

from .paths import TESTS


def copy_suite(folder: str | Path, smallest: int = 100, others: int = 100) -> None:
    """Its smallest test, and the others, do so many percent of their usual work."""
    shutil.copytree(TESTS / "support/ctest_suite", folder, dirs_exist_ok=True)
    source = Path(folder, "check.c")
    source.write_text(source.read_text().replace("SMALLEST_WORK 100", f"SMALLEST_WORK {smallest}")
                      .replace("OTHERS_WORK 100", f"OTHERS_WORK {others}"))
