# The page is made from the commands' --help, so that the two can't disagree.
if meson.can_run_host_binaries()
  custom_target('treeprof.1',
    input: ['make_man.py', 'treeprof.1.in'],
    output: 'treeprof.1',
    command: [import('python').find_installation(), '@INPUT@', treeprof],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1')
endif

install_data('treeprof.bash', rename: 'treeprof',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('treeprof.zsh', rename: '_treeprof',
  install_dir: get_option('datadir') / 'zsh/site-functions')
