report_sources = []
report_generated = []
foreach part : ['model', 'read/live', 'read/store', 'analysis/diff', 'analysis/suggest',
    'output/text', 'output/export', 'output/export/html']
  subdir(part)
endforeach

report_dependencies = [base, symbolizer, dependency('zlib'), dependency('libzstd'),
  cc.find_library('m')]
report = declare_dependency(
  dependencies: report_dependencies,
  link_whole: static_library('report', report_sources,
    report_generated, dependencies: report_dependencies, gnu_symbol_visibility: 'hidden'))
