shim_sources = []
foreach layer : ['os', 'file', 'core', 'core/adaptive', 'core/unwind', 'features', 'entry', 'process']
  subdir(layer)
endforeach

# clock_ticks_fast makes a call that the compiler doesn't see, which would overwrite a red zone.
machine_arguments = host_machine.cpu_family() == 'aarch64' ? ['-mno-outline-atomics'] : ['-mno-red-zone']

old_glibc_arguments = []
if not cc.has_header_symbol('dlfcn.h', '_dl_find_object', args: '-D_GNU_SOURCE')
  if not cc.has_header_symbol('unistd.h', '_Fork', args: '-D_GNU_SOURCE')
    error('treeprof needs glibc 2.34 or later')
  endif
  shim_sources += files('os/find_object.c')
  old_glibc_arguments = ['-include', meson.current_source_dir() / 'os/find_object.h']
endif

shim_settings = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  'c_args': [
    '-DTREEPROF_SHIM', '-DTREEPROF_DISABLE',
    # Floating-point registers and flags stay the program's.
    '-mgeneral-regs-only',
    # The program may replace any libc function with an instrumented one, so none may be called
    # behind the source's back.
    '-fno-builtin', '-fno-stack-protector', '-U_FORTIFY_SOURCE', '-fno-strict-aliasing',
  ] + cc.get_supported_arguments('-fno-tree-loop-distribute-patterns', '-fno-instrument-functions')
    + machine_arguments + old_glibc_arguments,
  # Bound at load: lazy binding needs more stack than a small thread or a signal handler has.
  'link_args': ['-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions',
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  'link_depends': files('exports.map'),
  'override_options': ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'],
}
