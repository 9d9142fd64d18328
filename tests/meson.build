check = dependency('check', required: get_option('tests'))
if check.found()
  foreach name : ['test_noise', 'test_text']
    test(name, executable(name, 'unit' / name + '.c', dependencies: [report, check],
      build_by_default: false))
  endforeach
endif
