base = declare_dependency(
  include_directories: includes,
  link_with: static_library('base', run_command(find_sources, check: true).stdout().split(),
    include_directories: includes, gnu_symbol_visibility: 'hidden'))
