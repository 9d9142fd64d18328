base = declare_dependency(
  include_directories: includes,
  link_with: static_library('base', 'error.c', 'index.c', 'memory.c', 'output.c', 'text.c',
    include_directories: includes, gnu_symbol_visibility: 'hidden'))
