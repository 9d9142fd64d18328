check = dependency('check', required: get_option('tests'))
if check.found()
  foreach name : ['test_control', 'test_index', 'test_noise', 'test_text']
    test(name, executable(name, 'unit' / name + '.c', dependencies: [report, check],
      build_by_default: false))
  endforeach
  test('test_arena', executable('test_arena', 'unit/test_arena.c', include_directories: includes,
    objects: shim.extract_all_objects(recursive: false), dependencies: [check, dependency('threads')],
    build_by_default: false))
  test('test_stalls', executable('test_stalls', 'unit/test_stalls.c', include_directories: includes,
    objects: shim.extract_all_objects(recursive: false), dependencies: [check, dependency('threads')],
    link_args: '-Wl,--wrap=clock_ns,--wrap=system_call,--wrap=clock_refine,--wrap=cpu_account_refresh',
    build_by_default: false))
endif
