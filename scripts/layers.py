"""Fails on an include that runs against the layers of docs/architecture.md.

Usage: layers.py FILE..., with paths from the project's root.
"""
import re
import sys
from pathlib import Path

# What each layer may include, besides itself, include/ and whatever these may include in turn.
MAY_INCLUDE: dict[str, list[str]] = {
    "include": [],
    "shim/os": [],
    "shim/file": ["shim/os"],
    "shim/core": ["shim/file"],
    "shim/features": ["shim/core"],
    "shim/entry": ["shim/features", "shim/process"],
    "shim/process": ["shim/features", "shim/entry"],
    "shim/preload": ["shim/os"],
    "plugin": [],
    "base": [],
    "symbolizer": ["base"],
    "report/model": ["base"],
    "report/read": ["report/model", "symbolizer"],
    "report/analysis": ["report/model"],
    "report/output": ["report/analysis"],
    "report/helper": ["report/output", "report/read"],
    "cli": ["report/output", "report/read"],
}


def layer_of(path: str) -> str | None:
    return next((layer for layer in MAY_INCLUDE if path.startswith(layer + "/")), None)


def reachable(layer: str) -> set[str]:
    found = ["include", layer]
    for each in found:
        found += [lower for lower in MAY_INCLUDE[each] if lower not in found]
    return set(found)


def faults(file: Path) -> list[str]:
    layer = layer_of(str(file))
    if not layer:
        return [f"{file}: is in no layer"]
    headers = re.findall(r'^\s*#\s*include "(.*)"', file.read_text(), re.M)
    return [f"{file}: {layer} may not include {header}" for header in headers
            if ".." in header or (layer_of(header) or "include") not in reachable(layer)]


if __name__ == "__main__":
    sys.exit("\n".join(fault for name in sys.argv[1:] for fault in faults(Path(name))) or None)
