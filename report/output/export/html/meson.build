report_sources += files(
  'html.c',
  'page_data.c',
  'page_timeline.c',
  'page_view.c',
)

# Each becomes a string of assets.h. The page's scripts share one scope, and main.js comes last.
assets = {
  'asset_svg_script': ['svg.js'],
  'asset_page_body': ['page/body.html'],
  'asset_page_style': ['page/style.css'],
  'asset_page_script': ['page/state.js', 'page/widgets.js', 'page/details.js', 'page/graph.js',
    'page/tables.js', 'page/chart.js', 'page/main.js'],
  'asset_libraries': ['vendor/libraries.min.js'],
  'asset_library_licences': ['vendor/LICENSES.txt'],
}
embed = find_program('embed.sh')
foreach name, sources : assets
  report_generated += custom_target(name, input: sources, output: name + '.c',
    command: [embed, name, '@INPUT@'], capture: true)
endforeach
