"""Adds up the results that scripts/test left in a folder.

Usage: tally.py FOLDER [STATUS...]. Each STATUS is that of a step: one that is not 0 counts as a
failure if no test failed, so that a broken build or lint never ends in "0 failed".
"""
import json
import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def count_pytest(report: Path, counts: Counter[str]) -> None:
    for case in ElementTree.parse(report).iter("testcase"):
        tags = {child.tag for child in case}
        counts["failed" if tags & {"failure", "error"}
               else "skipped" if "skipped" in tags else "passed"] += 1


def count_units(log: Path, counts: Counter[str]) -> None:
    """Meson logs one line for each program, and in it Check says how many tests that ran."""
    for program in map(json.loads, log.read_text().splitlines()):
        failed = 0
        for checks, failures, errors in re.findall(
                r"Checks: (\d+), Failures: (\d+), Errors: (\d+)", program.get("stdout", "")):
            failed += int(failures) + int(errors)
            counts["passed"] += int(checks) - int(failures) - int(errors)
        counts["failed"] += max(failed, program["result"] != "OK")


def main(folder: Path, statuses: list[str]) -> None:
    counts: Counter[str] = Counter()
    for report in folder.glob("*.xml"):
        count_pytest(report, counts)
    for log in folder.glob("*.jsonl"):
        count_units(log, counts)
    if counts["skipped"]:
        print(f"{counts['skipped']} skipped")
    failed = counts["failed"] or sum(status != "0" for status in statuses)
    print(f"{counts['passed']} passed, {failed} failed")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
