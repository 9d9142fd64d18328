report_dependencies = [base, symbolizer, dependency('zlib'), cc.find_library('m')]
report_generated = []
subdir('html')
report = declare_dependency(
  dependencies: report_dependencies,
  link_whole: static_library('report', run_command(find_sources, check: true).stdout().split(),
    report_generated, dependencies: report_dependencies, gnu_symbol_visibility: 'hidden'))
