report_sources += files(
  'list.c',
  'sealed_read.c',
  'sealed_write.c',
  'sort.c',
  'source.c',
  'store.c',
)
