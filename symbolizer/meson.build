symbolizer_sources = files(
  'build_flags.c',
  'debug_file.c', 'debug_info.c', 'debug_source.c', 'demangle.c', 'elf_file.c', 'extents.c',
  'mini_debug_info.c', 'module.c', 'module_file.c',
  'places.c', 'plt.c', 'program.c', 'source_file.c', 'symbol_table.c', 'symbolizer.c',
)
symbolizer_dependencies = [base, dependency('libelf'), dependency('libdw'), dependency('zlib'),
  dependency('liblzma'), cc.find_library('iberty'), cc.find_library('dl', required: false)]
symbolizer = declare_dependency(
  dependencies: symbolizer_dependencies,
  link_with: static_library('symbolizer', symbolizer_sources,
    dependencies: symbolizer_dependencies, gnu_symbol_visibility: 'hidden'))
