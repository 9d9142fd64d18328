shim_sources += files(
  'callback.c',
  'calls.c',
  'capture.c',
  'chunks.c',
  'marks.c',
  'names.c',
  'recorder.c',
  'slowest.c',
  'store.c',
  'trace_request.c',
  'traces.c',
)
