check = dependency('check', required: get_option('tests'))
if check.found()
  foreach source : run_command('find', 'unit', '-name', 'test_*.c', check: true).stdout().split()
    name = import('fs').stem(source)
    test(name, executable(name, source, dependencies: [report, check], build_by_default: false))
  endforeach
endif
