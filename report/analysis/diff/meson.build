report_sources += files(
  'command_names.c',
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
