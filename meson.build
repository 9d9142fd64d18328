project('treeprof', 'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  # Without dpkg-dev, meson would choose lib64, which Debian's loader does not search.
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2', 'libdir=lib'])

# Another project gets the header alone. Its own flags may add hooks, which the profiler must not have.
if meson.is_subproject()
  subdir('packaging/subproject')
  subdir_done()
endif

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes',
  '-Wformat=2', '-Wno-format-nonliteral', '-Wvla', language: 'c')
includes = include_directories('.', 'include')

# The parts find each other by these relative paths, so an installed tree can be moved.
bindir = get_option('prefix') / get_option('bindir')
libdir = get_option('prefix') / get_option('libdir')
datadir = get_option('prefix') / get_option('datadir') / 'treeprof'
relative_path = [find_program('realpath'), '--canonicalize-missing', '--no-symlinks']
config = configuration_data()
config.set_quoted('TREEPROF_RELEASE', meson.project_version())
config.set_quoted('LIBDIR_FROM_BINDIR',
  run_command(relative_path, '--relative-to', bindir, libdir, check: true).stdout().strip())
config.set_quoted('BINDIR_FROM_LIBDIR',
  run_command(relative_path, '--relative-to', libdir, bindir, check: true).stdout().strip())
config.set_quoted('DATADIR_FROM_BINDIR',
  run_command(relative_path, '--relative-to', bindir, datadir, check: true).stdout().strip())
if not get_option('shim_only')
  subdir('plugin')
endif
configure_file(output: 'config.h', configuration: config)

subdir('shim')
shim = shared_library('treeprof', shim_sources, kwargs: shim_settings, install: true)

# Each part's folder sets part_sources and part_settings. The libraries land beside the shim.
foreach part : ['alloc', 'heap', 'io', 'locks', 'mpi', 'openmp', 'sample']
  subdir('shim/preload' / part)
  shared_library('treeprof-' + part, part_sources, kwargs: part_settings, install: true)
endforeach

if not get_option('shim_only')
  subdir('base')
  subdir('symbolizer')
  subdir('report')
  subdir('report/helper')
  shared_library('treeprof-reader', part_sources, kwargs: part_settings, install: true)
  subdir('shim/preload/itt')
  if part_sources.length() > 0
    shared_library('treeprof-itt', part_sources, kwargs: part_settings, install: true)
  endif
  subdir('cli')
  # Defined here so that it lands beside the shim, at the top of the build folder.
  treeprof = executable('treeprof', cli_sources, dependencies: cli_dependencies, install: true)
  subdir('cli/manual')
  subdir('cmake')
  subdir('tests')
endif

install_headers('include/treeprof.h')
import('pkgconfig').generate(
  name: 'treeprof',
  description: 'Call-tree profiler for C and C++: the header needs no library',
  variables: ['shim=${prefix}' / get_option('libdir') / 'libtreeprof.so'])
