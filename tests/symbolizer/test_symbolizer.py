"""The symbolizer alone, under ASan and UBSan, on files that real compilers and linkers made."""
import itertools
import os
import random
import re
import shutil
from pathlib import Path

import pytest

from support import BUILDS, TESTS, Build, compile_program, execute, require_tool
from support.paths import TREEPROF
from support.symbols import build_id, extent_of, functions, line_of, look_up, lookup_program

SAMPLE, OTHER = TESTS / "symbolizer/sample.c", TESTS / "symbolizer/other.c"
EXPECTED = {(name, str(source), line_of(source, name)) for source, name in
            [(SAMPLE, "main"), (SAMPLE, "twin"), (SAMPLE, "public_name"), (OTHER, "twin"),
             (OTHER, "other_file")]}
NAMES = {name for name, _, _ in EXPECTED}


def sample(build=Build(), flags=()):
    return compile_program(SAMPLE, OTHER, build=build, flags=flags)


def copy_of(program, name="app"):
    return Path(shutil.copy(program, name)).resolve()


def starts(program):
    return [extent.start for name, extent in functions(program) if name.split(".")[0] in NAMES]


def describe(module, addresses, *identity, **options):
    answer = look_up("function", module, addresses, *identity, **options)
    return {(place.name, place.file, place.line) for found in answer.places
            for place in found}, answer.warning


@pytest.mark.parametrize("flags", ["", "-no-pie", "-flto -fuse-ld=gold -rdynamic",
                                   "-fuse-ld=lld", "-fuse-ld=mold",
                                   "-gdwarf-4", "-gz", "-gsplit-dwarf", "-gsplit-dwarf -gdwarf-4",
                                   "-ffunction-sections -Wl,--gc-sections -rdynamic"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_names_files_and_lines(compiler, flags):
    execute(require_tool(compiler), "-g", "-O2", "-finstrument-functions", SAMPLE, OTHER, "-o",
            "app",
            *flags.split())
    program = Path("app").resolve()
    assert describe(program, starts(program)) == (EXPECTED, "")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_relative_sources_get_whole_paths(compiler):
    folder = Path("dé jà").resolve()
    (folder / "build").mkdir(parents=True)
    copy_of(SAMPLE, folder / "sample.c")
    copy_of(OTHER, folder / "build/other.c")
    execute(compiler, "-g", "../sample.c", "./other.c", "-o", "app", cwd=folder / "build")
    found, _ = describe(folder / "build/app", starts(folder / "build/app"))
    assert {file for _, file, _ in found} == {f"{folder}/sample.c", f"{folder}/build/other.c"}


@pytest.mark.parametrize("flags", ["", "-flto -fuse-ld=gold", "-gsplit-dwarf"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_inline_chain(compiler, flags):
    execute(compiler, "-g", "-O2", SAMPLE, OTHER, "-o", "app", *flags.split())
    program = Path("app").resolve()
    addresses = [at for name, extent in functions(program) if name.startswith("twin")
                 for at in extent]
    chains = {tuple((place.name, place.line, place.at_file, place.at_line) for place in chain)
              for chain in look_up("frames", program, addresses).places}
    assert tuple((name, line_of(SAMPLE, name), str(SAMPLE), line_of(SAMPLE, position))
                 for name, position in [("twin", "call of middle"), ("middle", "call of innermost"),
                                        ("innermost", "store")]) in chains


@pytest.mark.parametrize("build", [*BUILDS[1::2], Build("gcc", "-O2", ("-flto",))], ids=str)
def test_inlined_copies_match_the_function(build):
    program = compile_program("symbolizer/shapes.cpp", build=build)
    addresses = [extent.start for _, extent in functions(program)]
    whole = {found[0][:4] for found in look_up("function", program, addresses).places}
    inlined = {place[:4] for chain in look_up("frames", program, extent_of(program, "main")).places
               for place in chain[1:] if place.file.endswith("shapes.cpp")}
    assert len(inlined) >= 10 and not inlined - whole
    assert {"internal(long)", "(anonymous namespace)::hidden(int)", "geometry::Box<long>::~Box()",
            "int geometry::Box<long>::scaled<int>(int) const"} <= {place[0] for place in inlined}


def test_inlined_lambdas_stay_apart():
    Path("a.cpp").write_text("""volatile int sink;
        int main() {
            auto first = [] { sink = 1; }; first();
            auto second = [] { sink = 2; }; second();
            for (int i = sink; i < 9; i++) { auto third = [i] { sink = i; }; third(); }
        }""")
    execute("g++", "-g", "-O2", "a.cpp", "-o", "app")
    program = Path("app").resolve()
    chains = look_up("frames", program, extent_of(program, "main")).places
    assert {(place.name, place.line) for chain in chains for place in chain[1:]} == {
        (f"main::{{unnamed type#{n}}}::operator()", n + 2) for n in (1, 2, 3)}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_positions_equal_llvms(compiler):
    program = compile_program("symbolizer/shapes.cpp", build=Build(compiler), instrument=False)
    addresses = extent_of(program, "main")
    theirs = execute(require_tool("llvm-symbolizer"), f"--obj={program}", "--functions=linkage",
                     stdin="".join(f"{at:#x}\n" for at in addresses)).stdout.split("\n\n")
    for ours, chain in zip(look_up("frames", program, addresses).places, theirs):
        frames = list(zip(chain.split("\n")[::2], chain.split("\n")[1::2]))
        # LLVM also shows a part that gcc split from a function and inlined back into it.
        lines = [int(next(same)[1].split(":")[1])
                 for _, same in itertools.groupby(frames, lambda frame: frame[0])][::-1]
        assert [place.at_line for place in ours] == lines


@pytest.mark.parametrize("compiler, flags", [
    *[("gcc", f"-fuse-ld={linker}{ibt}") for linker in ("bfd", "gold", "lld", "mold")
      for ibt in ("", " -fcf-protection -Wl,-z,now")],
    ("gcc", "-fcf-protection -Wl,-z,ibtplt"), ("aarch64-linux-gnu-gcc", ""),
    ("aarch64-linux-gnu-gcc", "-mbranch-protection=standard -Wl,-z,force-bti")])
def test_plt_stubs(compiler, flags):
    program = sample(Build(compiler, "-O0"), ["-fno-pie", "-no-pie", *flags.split()])
    code = execute(compiler.replace("gcc", "objdump"), "--disassemble=main", program).stdout
    called = [int(target, 16) for target in re.findall(r"\t(?:call|bl)\s+([0-9a-f]+) ", code)]
    assert {"atoi", "puts"} <= {name for name, _, _ in describe(program, called)[0]}
    inside = look_up("frames", program, [address + 4 for address in called]).places
    assert {"atoi@plt", "puts@plt"} <= {chain[0].name for chain in inside}


def test_libc_gives_public_aliases():
    libc = execute("gcc", "-print-file-name=libc.so.6").stdout.strip()
    exported = re.findall(r"^(\w+) \w (\w+)@@", execute("nm", "-D", libc).stdout, re.M)
    wanted = {name: int(at, 16) for at, name in exported
              if name in ("free", "malloc", "read", "atoi")}
    places = look_up("function", libc, wanted.values()).places
    assert len(wanted) == 4 and [found[0].name for found in places] == list(wanted)


def test_variables():
    program = sample()
    start = int(re.findall(r"^(\w+) B table$", execute("nm", program).stdout, re.M)[0], 16)
    inside, code = look_up("variable", program, [start + 24, starts(program)[0]]).places
    assert (inside[0].name, inside[0].address, code) == ("table", 24, [])


def strip(program, debug_file, link=False):
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    execute("objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug_file)
    execute("objcopy", "--strip-all", *[f"--add-gnu-debuglink={debug_file}"] * link, program)


def by_build_id(program):
    return f"debug/.build-id/{build_id(program)[:2]}/{build_id(program)[2:]}.debug"


@pytest.mark.parametrize("debug_file", ["app.debug", ".debug/app.debug", "debug/app.debug"])
@pytest.mark.parametrize("proof", ["sha1", "none"])
def test_debuglink(debug_file, proof):
    program = copy_of(sample(flags=[f"-Wl,--build-id={proof}"]))
    addresses, env = starts(program), {"TREEPROF_DEBUG_PATH": "/missing:debug"}
    strip(program, debug_file, link=True)
    assert describe(program, addresses, env=env) == (EXPECTED, "")
    shutil.copy(sample(Build("gcc", "-O0")), debug_file)
    found, warning = describe(program, addresses, env=env)
    assert not found and f"{program} is stripped" in warning


def test_build_id_file_serves_even_a_deleted_program():
    program = copy_of(sample())
    addresses, identity, env = starts(program), build_id(program), {"TREEPROF_DEBUG_PATH": "debug"}
    strip(program, by_build_id(program))
    assert describe(program, addresses, identity, env=env) == (EXPECTED, "")
    program.unlink()
    assert describe(program, addresses, identity, env=env) == (EXPECTED, "")


def test_debuginfod_only_on_request():
    program = copy_of(sample())
    addresses = starts(program)
    strip(program, f"server/buildid/{build_id(program)}/debuginfo")
    env = {"DEBUGINFOD_URLS": Path("server").resolve().as_uri(), "DEBUGINFOD_CACHE_PATH": "cache",
           "ASAN_OPTIONS": "detect_leaks=0"}
    assert not describe(program, addresses, env=env)[0] and not Path("cache").exists()
    assert describe(program, addresses, env={**env, "TREEPROF_DEBUGINFOD": 1}) == (EXPECTED, "")


def test_dwarf_shared_by_dwz():
    program = copy_of(sample())
    execute(require_tool("dwz"), "-m", "shared.debug", program, copy_of(program, "second"))
    assert describe(program, starts(program)) == (EXPECTED, "")
    os.unlink("shared.debug")
    os.mkfifo("shared.debug")
    found, warning = describe(program, starts(program), timeout=20)
    assert found == {(name, "", 0) for name in NAMES} and "debug information" in warning


def test_lost_split_dwarf_leaves_the_line_table():
    execute("gcc", "-g", "-gsplit-dwarf", SAMPLE, OTHER, "-o", "app")
    for split in Path().glob("*.dwo"):
        split.unlink()
        os.mkfifo(split)
    found, _ = describe("app", starts(Path("app")), timeout=20)
    assert found == {(name, file, line + 1) for name, file, line in EXPECTED}


def test_changed_module_has_no_names():
    program = sample()
    status = program.stat()
    assert describe(program, starts(program), status.st_size, status.st_mtime_ns)[0] == EXPECTED
    for identity in (["ab" * 20], [status.st_size + 1, status.st_mtime_ns], [status.st_size, 5]):
        found, warning = describe(program, starts(program), *identity)
        assert not found and f"{program} has changed" in warning


@pytest.mark.parametrize("make, cause", [
    (lambda path: None, "No such file"), (os.mkfifo, "not a regular file"),
    (os.mkdir, "not a regular file"),
    (lambda path: os.symlink("/dev/zero", path), "not a regular file"),
    (lambda path: Path(path).touch(), "not an ELF file"),
    (lambda path: Path(path).write_text("#!/bin/sh\n" * 20), "not an ELF file")])
def test_module_that_is_no_elf_file(make, cause):
    make("module")
    found, warning = describe("module", [0x1000], timeout=20)
    assert not found and f"module can't be read ({cause}" in warning


def test_damaged_elf_gives_names_or_a_warning():
    program = sample()
    original, addresses, chance = program.read_bytes(), starts(program), random.Random(4)
    for trial in range(40):
        data = bytearray(original[:chance.randrange(len(original))] if trial < 8 else original)
        for _ in range(trial * 4):
            data[chance.randrange(len(data))] = chance.choice(b"\x00\x01\x7f\x80\xff")
        Path("damaged").write_bytes(data)
        answer = look_up("function", "damaged", addresses, timeout=20)
        assert answer.warning or all(answer.places)


@pytest.mark.parametrize("mangled, expected", [
    ("main", "main"), ("_Zebra", "_Zebra"), ("_Reset", "_Reset"), ("i", "i"),
    ("_ZNK2ns3BoxIiE4areaEv", "ns::Box<int>::area() const"),
    ("_ZN3app5parse17h0123456789abcdefE", "app::parse"),
    ("_ZN40_$LT$app..Tree$u20$as$u20$core..Drop$GT$4drop17h0123456789abcdefE",
     "<app::Tree as core::Drop>::drop"),
    ("_RNvCs1a_3app5parse", "app::parse"),
    ("_RNCNvCs1a_3app5parses_0B3_", "app::parse::{closure#1}"),
    ("_RINvCs1a_3app4pickRShTjeEAmj4_EB2_", "app::pick::<&[u8], (usize, str), [u32; 4]>"),
    ("_RNvXCs1a_3appNtB2_4TreeNtCs2b_4core4Drop4drop", "<app::Tree as core::Drop>::drop"),
    ("_RINvC1a1bFG_RL0_hINtC1a1UL0_EEuDG_INtC1a2FnTQL0_eEEp6OutputuEL_E",
     "a::b::<fn(&u8, a::U<'_>), dyn a::Fn<(&mut str,), Output = ()>>"),
    pytest.param("_Z2000" + "f" * 2000 + "i", "f" * 2000 + "(int)", id="long"),
    ("_RNvB_4loop", "_RNvB_4loop")])
def test_demangling(mangled, expected):
    assert execute(lookup_program(), "demangle", stdin=mangled + "\n").stdout == expected + "\n"


@pytest.mark.parametrize("depth", [10, 60])
def test_name_that_doubles_at_each_level(depth):
    levels = "".join(f"using T{n + 1} = P<T{n}, T{n}>;" for n in range(depth))
    source = f"template <class, class> struct P; using T0 = int; {levels} void f(T{depth} *) {{}}"
    assembly = execute("clang++", "-S", "-xc++", "-", "-o", "-", stdin=source).stdout
    mangled = re.findall(r"^(_Z\w+):", assembly, re.M)[0] + "\n"
    text = execute(lookup_program(), "demangle", stdin=mangled, timeout=60).stdout
    assert text.count("int") == 2**depth if depth == 10 else text == mangled


@pytest.mark.parametrize("mangled", [
    "_RNvMINvC1a1bFGZZZZZZZZZ_EuEu1c", "_RINvC1a1bFGZZZZZZZZZ_EuE",
    "_Z1fIiEv" + "S_IiE" * 400 + "RT_" * 680, "_Z1f" + "P" * 4000 + "i",
    "_RINvC1a1b" + "R" * 50000 + "uE"],
    ids=["silent loop", "endless text", "large stack", "deep C++", "deep Rust"])
def test_hostile_names_stay_mangled(mangled):
    text = execute(lookup_program(), "demangle", stdin=f"{mangled}\n{mangled}\n_Z1fv\n", timeout=60)
    assert text.stdout == f"{mangled}\n{mangled}\nf()\n"


def test_only_the_parts_of_libiberty_with_a_linking_exception_are_linked():
    archive = execute("gcc", "-print-file-name=libiberty.a").stdout.strip()
    linked = set(execute("nm", "--defined-only", "--format=just-symbols", TREEPROF).stdout.split())
    members = re.findall(r":([\w-]+\.o):\w+ [TRD] (\w+)$",
                         execute("nm", "--print-file-name", archive).stdout, re.M)
    assert {member for member, name in members if name in linked - {"_sch_istable"}} == {
        "cp-demangle.o", "rust-demangle.o"}
