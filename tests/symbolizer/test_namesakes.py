"""Different functions of one name keep their own rows, and views spell names as the source does."""
import json
import re
from pathlib import Path

import pytest

from support import Build, compile_text, execute, record, record_with_run, require_tool, treeprof

pytestmark = pytest.mark.command


def flat_rows(*arguments):
    """Each function's calls, name and place."""
    text = treeprof("report", "--view=flat", "--hide-below=0", "--width=300", *arguments).stdout
    return sorted((name, int(calls), place) for calls, name, place in re.findall(
        r" (\d+)  (\S+(?: \[deleting\])?) +(\S+)$", text, re.M))


def calls_of(name, *arguments):
    return sorted(calls for found, calls, _ in flat_rows(*arguments) if found == name)


def diffed_calls(name, before, after):
    diff = json.loads(treeprof("diff", "--format", "json", before.file, after.file).stdout)
    return sorted((each["calls"]["before"], each["calls"]["after"])
                  for each in diff["functions"] if each["name"] == name)


SHAPES = """
struct Named { virtual ~Named() {} long id; };
struct Drawn { virtual ~Drawn() {} };
struct Box : Named, Drawn { ~Box() override; };
Box::~Box() {}
struct Part : virtual Named { Part(); };
Part::Part() {}
struct Whole : Part {};
int main()
{
    for (int i = 0; i < 5; i++) { Drawn *volatile shape = new Box; delete shape; }
    Box kept[2];
    Part parts[3];
    Whole wholes[4];
}"""


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_variants_of_constructors_and_destructors(compiler):
    run = record(compile_text(SHAPES, "shapes.cpp", Build(compiler, "-O0")))
    assert calls_of("Box::~Box", run.file) == [7]
    assert calls_of("Box::~Box [deleting]", run.file) == [5]
    assert calls_of("Part::Part", run.file) == [3, 4]
    assert not any("deleting" in node.name for node in run.profile.nodes)
    assert diffed_calls("Box::~Box()", run, run) == [(5, 5), (7, 7)]


def build_utilities(disk_lines=2, disk_calls=5, mapped_to="."):
    """Two folders, each with a util.c that has a static helper."""
    for folder, lines, calls in ("net", 0, 2), ("disk", disk_lines, disk_calls):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "util.c").write_text("\n" * lines + "static void helper(void) {}\n"
                                          f"void {folder}(void) {{ {'helper(); ' * calls}}}\n")
        mapping = f"-ffile-prefix-map={Path(folder).resolve()}={mapped_to.format(folder)}"
        execute("gcc", "-g", "-finstrument-functions", "-c", "util.c", mapping, cwd=folder)
    Path("main.c").write_text("void net(void), disk(void); int main(void) { net(); disk(); }")
    execute("gcc", "-g", "-finstrument-functions", "main.c", "net/util.o", "disk/util.o")
    return record(Path("a.out").resolve())


@pytest.mark.parametrize("disk_lines", [0, 2])
def test_static_functions_whose_files_are_mapped_to_one_path(disk_lines):
    assert calls_of("helper", build_utilities(disk_lines).file) == [2, 5]


def test_builds_still_agree_when_lines_move():
    before, after = build_utilities(), build_utilities(disk_lines=9, disk_calls=6)
    assert calls_of("helper", before.file, after.file) == [4, 11]
    assert diffed_calls("helper", before, after) == [(2, 2), (5, 6)]


def test_copies_of_a_static_function_in_a_header_are_one_function():
    Path("util.h").write_text("static void helper(void) {}\n")
    Path("a.c").write_text('#include "util.h"\nvoid a(void) { helper(); }')
    Path("b.c").write_text('#include "util.h"\nvoid a(void); int main(void) { a(); helper(); }')
    execute("gcc", "-g", "-finstrument-functions", "a.c", "b.c")
    assert calls_of("helper", record(Path("a.out").resolve()).file) == [2]


def test_source_finds_a_file_whose_path_was_mapped():
    run = build_utilities(mapped_to="/no such root/{}")
    for given in "disk/util.c", Path("disk/util.c").resolve():
        text = treeprof("report", "--source", given, run.file).stdout
        assert re.search(r" 5 +3  static void helper", text) and "void net" not in text
    Path("util.c").touch()
    assert "no source file" in treeprof("report", "--source", Path("util.c").resolve(), run.file,
                                        status=2).stderr


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"], ids=repr)
def test_source_lines_end_as_they_do_for_the_compiler(ending):
    lines = ["void leaf(void) {}", "", "int main(void) { leaf(); leaf(); }", ""]
    Path("app.c").write_bytes(ending.join(lines).encode())
    execute("gcc", "-g", "-finstrument-functions", "app.c")
    text = treeprof("report", "--source", "app.c", record(Path("a.out").resolve()).file).stdout
    assert re.search(r" 2 +1  void leaf\(void\) \{\}\n +2 *\n.* 1 +3  int main", text)


FORTRAN = """
module heat_solver
contains
  subroutine step()
    call inner()
  contains
    subroutine inner()
    end subroutine
  end subroutine
end module
subroutine compute()
end subroutine
program simulate
  use heat_solver
  call step()
  call compute()
end program
"""


def fortran_program(*flags):
    Path("heat.f90").write_text(FORTRAN)
    execute(require_tool("gfortran"), "-finstrument-functions", *flags, "heat.f90")
    return Path("a.out").resolve()


def test_fortran_names():
    run = record(fortran_program("-g"))
    assert {name for name, _, _ in flat_rows(run.file)} == {
        "main", "simulate", "heat_solver::step", "heat_solver::step::inner", "compute"}
    assert {node.name for node in run.profile.nodes} == {
        "main", "MAIN__", "__heat_solver_MOD_step", "inner", "compute_"}
    for pattern in "^compute$", "^compute_$":
        assert [name for name, _, _ in flat_rows("--focus", pattern, run.file)] == ["compute"]
    assert "simulate;heat_solver::step" in treeprof("export", "--format", "folded", run.file).stdout
    other = record(compile_text("int main(void) {}"))
    assert "heat_solver::step" in treeprof("diff", "--metric=calls", other.file, run.file).stdout


def test_fortran_modules_without_debug_information():
    assert calls_of("heat_solver::step", record(fortran_program()).file) == [1]


def test_trace_takes_either_form_of_a_fortran_name():
    program = fortran_program("-g")
    for name in ("simulate", "heat_solver::step", "heat_solver::step::inner", "compute",
                 "compute_", "__heat_solver_MOD_step"):
        run = record_with_run(program, options=["--trace", name])
        assert "matched no" not in run.stderr
        assert "Trace 1 of 1" in treeprof("report", "--show-trace", 1, run.file).stdout
