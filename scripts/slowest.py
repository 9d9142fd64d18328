"""Lists the slowest tests and suites among the results of scripts/test: slowest.py FOLDER"""
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

SHOWN = 20


def main(folder: Path) -> None:
    tests: Counter[str] = Counter()
    suites: Counter[str] = Counter()
    for report in folder.glob("*.xml"):
        for case in ElementTree.parse(report).iter("testcase"):
            suite = f"{report.stem}: {case.get('classname', '').rpartition('.')[2]}"
            milliseconds = round(1000 * float(case.get("time", 0)))
            tests[f"{suite} {case.get('name', '').partition('@')[0]}"] += milliseconds
            suites[suite] += milliseconds
    for title, times in (("tests", tests), ("suites", suites)):
        print(f"\nSlowest {title}:")
        for name, milliseconds in times.most_common(SHOWN):
            print(f"{milliseconds / 1000:7.1f} s  {name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
