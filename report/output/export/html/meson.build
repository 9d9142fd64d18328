report_sources += files(
  'html.c',
  'page_data.c',
  'page_diff.c',
  'page_document.c',
  'page_lists.c',
  'page_reports.c',
  'page_source.c',
  'page_timeline.c',
  'page_view.c',
)

# Each becomes a string of assets.h. The page's scripts share one scope, and main.js comes last.
assets = {
  'asset_svg_script': ['svg.js'],
  'asset_page_body': ['page/body.html'],
  'asset_page_style': ['page/style.css'],
  'asset_page_script': ['page/data.js', 'page/state.js', 'page/names.js', 'page/widgets.js',
    'page/table.js', 'page/frames.js', 'page/graph.js', 'page/details.js', 'page/tables.js',
    'page/reports.js', 'page/chart_rows.js', 'page/chart_paint.js', 'page/chart.js',
    'page/source.js', 'page/diff.js', 'page/main.js'],
}
embed = find_program('embed.sh')
foreach name, sources : assets
  report_generated += custom_target(name, input: sources, output: name + '.c',
    command: [embed, name, '@INPUT@'], capture: true)
endforeach
