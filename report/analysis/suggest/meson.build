report_sources += files(
  'gcc_name.c',
  'suggest.c',
  'tally.c',
)
