report_sources += files(
  'comparable.c',
  'diff.c',
  'gate.c',
  'grouping.c',
  'groups.c',
  'interval.c',
  'match.c',
  'noise.c',
  'subtract.c',
  'unjudged.c',
)
