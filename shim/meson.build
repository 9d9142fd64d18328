shim_sources = files(run_command(find_sources, check: true).stdout().split())
shim_settings = {'include_directories': includes}
