report_sources = files(
  'diff/cells.c', 'diff/comparable.c', 'diff/diff.c', 'diff/gate.c', 'diff/interval.c',
  'diff/json.c', 'diff/markdown.c', 'diff/match.c', 'diff/noise.c', 'diff/subtract.c', 'diff/svg.c',
  'diff/tables.c', 'diff/text.c',
  'export/arguments.c', 'export/callgrind.c', 'export/chrome.c', 'export/content.c', 'export/csv.c',
  'export/dot.c', 'export/escape.c', 'export/flame_svg.c', 'export/flows.c', 'export/folded.c',
  'export/json.c', 'export/json_writer.c', 'export/labels.c', 'export/otlp.c', 'export/perfetto.c',
  'export/pprof.c', 'export/protobuf.c', 'export/run_facts.c', 'export/speedscope.c',
  'export/svg.c', 'export/timeline.c', 'export/words.c',
  'html/html.c', 'html/page_data.c', 'html/page_timeline.c', 'html/page_view.c',
  'live/ending.c', 'live/file.c', 'live/locks.c', 'live/process.c', 'live/read.c', 'live/records.c',
  'live/said.c', 'live/samples.c', 'live/samples_blocked.c', 'live/samples_frames.c',
  'live/samples_share.c', 'live/symbols.c', 'live/tidy.c', 'live/timeline.c',
  'live/timeline_arrange.c', 'live/timeline_events.c', 'live/timeline_gather.c', 'live/tree.c',
  'model/caveats.c', 'model/children.c', 'model/combine.c', 'model/dropped.c', 'model/filter.c', 'model/functions.c',
  'model/metric.c', 'model/names.c', 'model/profile.c', 'model/ranks.c', 'model/shorten.c',
  'model/text.c', 'model/thread.c', 'model/units.c',
  'store/list.c', 'store/output.c', 'store/sealed_read.c', 'store/sealed_write.c', 'store/settle.c',
  'store/source.c', 'store/store.c',
  'suggest/gcc_name.c', 'suggest/suggest.c', 'suggest/tally.c',
  'timeline/trace_names.c', 'timeline/trace_tree.c', 'timeline/traces.c',
  'views/flat.c', 'views/function.c', 'views/heading.c', 'views/leaves.c', 'views/locks.c',
  'views/notes.c', 'views/processes.c', 'views/remarks.c', 'views/report.c', 'views/rollups.c',
  'views/row.c', 'views/source.c', 'views/table.c', 'views/terminal.c', 'views/tree.c',
  'views/view.c',
)
report_dependencies = [base, symbolizer, dependency('zlib'), cc.find_library('m')]
report_generated = []
subdir('html')
report = declare_dependency(
  dependencies: report_dependencies,
  link_whole: static_library('report', report_sources,
    report_generated, dependencies: report_dependencies, gnu_symbol_visibility: 'hidden'))
