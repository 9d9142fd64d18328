report_sources += files(
  'flags.c',
  'gcc_name.c',
  'suggest.c',
  'tally.c',
)
