report_sources += files(
  'comparable.c',
  'diff.c',
  'gate.c',
  'interval.c',
  'match.c',
  'noise.c',
  'subtract.c',
)
