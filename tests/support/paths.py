"""Where things are. scripts/test sets the variables; the defaults suit a plain meson build."""
import os
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
BUILD = Path(os.environ.get("TREEPROF_BUILD", ROOT / "build")).resolve()
SHIM = BUILD / "libtreeprof.so"

SANITIZED = "TREEPROF_SANITIZED_BUILD" in os.environ
TREEPROF = Path(os.environ.get("TREEPROF_SANITIZED_BUILD", BUILD)).resolve() / "treeprof"

# The folder that each tests/packages/AREA.sh gets as $1.
CACHE = Path(os.environ.get("TREEPROF_TOOLS", ROOT / ".cache")).resolve()
