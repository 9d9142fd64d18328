assets = {
  'asset_svg_script': ['page/svg.js'],
}
embed = find_program('embed.sh')
foreach name, sources : assets
  report_generated += custom_target(name, input: sources, output: name + '.c',
    command: [embed, name, '@INPUT@'], capture: true)
endforeach
