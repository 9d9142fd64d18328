shim_sources += files(
  'adaptive.c',
  'blocking.c',
  'budget.c',
  'callers.c',
  'counts.c',
  'keep.c',
  'patch.c',
  'stub.c',
)
if host_machine.cpu_family() == 'x86_64'
  shim_sources += files('code.c')
endif
