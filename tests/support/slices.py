"""A profile's timeline as nested slices, read through `export --format chrome`."""
import json
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from .process import Argument, treeprof


@dataclass
class Slice:
    name: str
    category: str
    start: int
    wall: int
    cpu: int
    args: dict[str, Any]
    parent: "Slice | None" = field(default=None, repr=False)
    children: list["Slice"] = field(default_factory=list, repr=False)

    @property
    def end(self) -> int:
        return self.start + self.wall

    def outline(self) -> str:
        """As in main(parse(lex lex) emit)."""
        inside = " ".join(child.outline() for child in self.children)
        return f"{self.name}({inside})" if inside else self.name


@dataclass
class Track:
    pid: int
    tid: int
    name: str = ""
    slices: list[Slice] = field(default_factory=list)

    def outline(self) -> str:
        return " ".join(each.outline() for each in self.slices if each.parent is None)

    def add(self, new: Slice) -> None:
        """Slices come parents first. Checks that they nest."""
        around = self.slices[-1] if self.slices else None
        while around and around.end <= new.start and around.end < new.end:
            around = around.parent
        assert around is None or around.start <= new.start <= new.end <= around.end, (around, new)
        assert 0 <= new.cpu <= new.wall, new
        new.parent = around
        if around:
            around.children.append(new)
        self.slices.append(new)


class Timeline:
    def __init__(self, *inputs: Argument) -> None:
        text = treeprof("export", "--format", "chrome", *inputs).stdout_bytes
        self.events: list[dict[str, Any]] = json.loads(text, parse_float=Decimal)["traceEvents"]
        tracks: dict[tuple[int, int], Track] = {}
        for event in self.events:
            key = event["pid"], event["tid"]
            track = tracks.setdefault(key, Track(*key))
            if event["ph"] == "X":
                start, wall, cpu = (int(event[time] * 1000) for time in ("ts", "dur", "tdur"))
                track.add(Slice(event["name"], event["cat"], start, wall, cpu,
                                event.get("args", {})))
            elif event["ph"] == "M" and event["name"] == "thread_name":
                track.name = event["args"]["name"]
        self.tracks = list(tracks.values())
        self.slices = [each for track in self.tracks for each in track.slices]

    def named(self, name: str) -> list[Slice]:
        return [each for each in self.slices if each.name == name]

    def only(self, name: str) -> Slice:
        found, = self.named(name)
        return found

    def phase(self, letter: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event["ph"] == letter]

    def outlines(self) -> list[str]:
        return sorted(track.outline() for track in self.tracks)
