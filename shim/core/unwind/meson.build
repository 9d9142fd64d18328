shim_sources += files(
  'peek.c',
  'rule.c',
  'unwind_expression.c',
  'unwinder.c',
)
