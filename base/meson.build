base = declare_dependency(
  include_directories: includes,
  link_with: static_library('base', 'abbreviate.c', 'error.c', 'index.c', 'memory.c',
    'name_parts.c', 'output.c', 'shell.c', 'shorten.c', 'text.c', 'units.c',
    include_directories: includes, gnu_symbol_visibility: 'hidden'))
