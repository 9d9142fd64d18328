cli_sources = files(
  'capture.c', 'ctl.c', 'diff.c', 'export.c', 'flags.c', 'help.c', 'inputs.c', 'main.c', 'merge.c',
  'messages.c', 'options.c', 'report.c', 'run.c', 'run_child.c', 'run_diagnosis.c', 'run_git.c',
  'run_identity.c', 'run_options.c', 'run_preload.c', 'run_profiles.c', 'run_summary.c', 'seal.c',
  'suggest.c', 'top.c', 'top_data.c', 'top_keys.c', 'top_rows.c', 'top_screen.c',
)
cli_dependencies = [report, dependency('ncursesw')]
