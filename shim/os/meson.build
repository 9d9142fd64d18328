# The command links these too, to check options with the shim's own parsers.
option_parser_sources = files(
  'options/options.c',
  'options/perf_events.c',
  'options/template.c',
  'options/words.c',
  'text.c',
)
shim_sources += option_parser_sources + files(
  'clock.c',
  'command.c',
  'descriptor.c',
  'extent.c',
  'interrupt.c',
  'jump_buffer.c',
  'libc.c',
  'lookup.c',
  'machine.c',
  'mappings.c',
  'private.c',
  'say.c',
  'settings.c',
  'system.c',
  'task.c',
)
