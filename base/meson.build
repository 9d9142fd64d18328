base = declare_dependency(
  include_directories: includes,
  link_with: static_library('base', 'error.c', 'index.c', 'memory.c', 'output.c', 'shorten.c',
    'text.c', 'units.c', include_directories: includes, gnu_symbol_visibility: 'hidden'))
