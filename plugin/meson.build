# A plugin fits one build of gcc, so it is shipped as source, and `treeprof flags --lean` builds it.
plugin_hashes = ''
foreach source : ['all.cc', 'choose.cc', 'exclude.cc', 'hooks.cc', 'lean.h', 'plugin.cc',
    'tail_calls.cc', 'unwinding.cc']
  # The copy serves a build folder, and makes meson run again when the source changes.
  configure_file(input: source, output: source, copy: true, install_dir: datadir / 'plugin')
  plugin_hashes += import('fs').hash(source, 'sha256').substring(0, 16)
endforeach
config.set_quoted('PLUGIN_DIGEST', plugin_hashes)
