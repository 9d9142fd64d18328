"""Outside tools. One that is missing skips the test for a user, and fails it in CI."""
import importlib
import os
import shutil
from pathlib import Path
from types import ModuleType
from typing import NoReturn

import pytest


def missing(what: str) -> NoReturn:
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} is missing, and CI skips nothing")
    pytest.skip(f"{what} is missing")


def require_tool(name: str | Path) -> str:
    """The full path of a program, given its name on PATH or its own path (as under CACHE)."""
    return shutil.which(str(name)) or missing(str(name))


def require_file(path: str | Path) -> Path:
    return Path(path) if os.path.exists(path) else missing(str(path))


def require_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError:
        missing(f"the Python module {name}")
