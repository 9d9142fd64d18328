cli_sources = files(run_command(find_sources, check: true).stdout().split())
cli_dependencies = [report, dependency('ncursesw')]
