"""The docs' tables say what the product's own tables do."""
import re

import pytest

from support import ROOT, treeprof

pytestmark = pytest.mark.command


def rows(page, first_title):
    """The cells of every table of the page whose first column has this title."""
    text = (ROOT / "docs" / page).read_text()
    tables = re.findall(rf"^\| {re.escape(first_title)} \|.*\n.*\n((?:\|.*\n)+)", text, re.M)
    return [[cell.strip() for cell in line.split("|")[1:-1]]
            for table in tables for line in table.splitlines()]


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def table_rows(header, table):
    """The text of each X(...) of a table in a header."""
    text = (ROOT / "include" / header).read_text().replace("\\\n", " ")
    return re.split(r"\bX\(", re.search(rf"^#define {table}\(X\)(.*)", text, re.M)[1])[1:]


def members(row):
    return dict(re.findall(r'\.(\w+) = "([^"]*)"', row))


def test_run_options():
    documented = {quoted(row[1])[0].split("=")[0]: row
                  for row in rows("recording.md", "Option") if row[1]}
    declared = {re.search(r'"(\w+)"', row)[1]: members(row)
                for row in table_rows("internal/option_tables.h", "RUN_OPTION_TABLE")}
    assert set(documented) == set(declared)
    for variable, option in declared.items():
        flags, _, _, default, limits = map(quoted, documented[variable])
        assert [flag.split()[0][2:] for flag in flags[-1:]] == option.get("flag", "").split()
        assert default == option.get("fallback", "").split(), variable
        assert limits == [option[end] for end in ("least", "most") if end in option], variable


def test_with_words_and_their_libraries():
    declared = {row.split(",")[1].strip(): members(row)
                for row in table_rows("internal/option_tables.h", "WITH_TABLE")}
    documented = {re.match(r"`(\w+)", row[0])[1] for row in rows("metrics.md", "`--with`")}
    assert documented == set(declared)
    libraries = {use: quoted(row[1])[0] for row in rows("recording.md", "Feature")
                 for use in quoted(row[0]) if use.startswith("--with")}
    assert libraries == {f"--with {word}": row["library"]
                         for word, row in declared.items() if "library" in row}


def test_metrics():
    documented = {name for row in rows("metrics.md", "`--with`") for name in quoted(row[1])}
    assert documented == {re.search(r'"(\w+)"', row)[1] for row in
                          table_rows("format/metrics.h", "METRIC_TABLE") if "always_on" not in row}


def test_export_formats():
    offered = treeprof("export", "--format", "?", status=2).stderr.split("use ")[1].strip()
    assert {quoted(row[0])[0] for row in rows("exports.md", "Format")} == set(offered.split(", "))


def test_dropped_counts():
    declared = {re.search(r'"(\w+)"', row)[1] for table in ("LIVE", "DERIVED")
                for row in table_rows("format/dropped.h", f"{table}_DROPPED_TABLE")}
    assert {key for row in rows("messages.md", "Key") for key in quoted(row[0])} == declared
