"""Builds and records OpenMP programs, for libgomp and libomp."""
import re
from collections import Counter
from pathlib import Path
from typing import Any

from .compiler import Build, compile_program
from .process import Argument
from .profile import Node, Profile
from .recording import Recording, record_with_run

GOMP = Build("gcc", flags=("-fopenmp",))
LIBOMP = Build("clang", flags=("-fopenmp",))
RUNTIMES = [GOMP, LIBOMP]
# Threads that spin would starve the others on a busy machine.
PASSIVE = {"OMP_WAIT_POLICY": "passive"}


def compile_openmp(name: str, build: Build = GOMP, **how: Any) -> Path:
    return compile_program(f"shim/openmp/{name}", build=build, **how)


def record_openmp(*command: Argument, options: tuple[str, ...] = (), **how: Any) -> Recording:
    how["env"] = {**PASSIVE, **how.get("env", {})}
    return record_with_run(*command, options=["-q", "--with=openmp", *options], **how)


def plain_path(node: Node) -> str:
    """Without lines, parameters and tags: `main/solve/solve [omp parallel]/omp barrier`."""
    name: str = re.sub(r":\d+]$", "]", node.name) if node.kind == "region" else node.name
    name = re.sub(r"\([^()]*\)", "", name)
    return f"{plain_path(node.parent)}/{name}" if node.parent else name


def calls_by_path(profile: Profile) -> Counter[str]:
    """Summed over the threads."""
    calls: Counter[str] = Counter()
    for node in profile.nodes:
        calls[plain_path(node)] += node.calls
    return calls
