shim_sources = files(
  'annotations.c', 'api.c', 'arena.c', 'bystanders.c', 'clock.c', 'feature.c', 'fibers.c',
  'figures.c', 'finish.c', 'forward.S', 'frames.c', 'hooks.c', 'intern.c', 'jumps.c', 'lookup.c',
  'mappings.c', 'modules.c', 'output.c', 'overhead.c', 'private.c', 'process.c', 'reader.c',
  'recycle.c', 'repair.c', 'roster.c', 'say.c', 'seal.c', 'settings.c', 'snapshot.c', 'spans.c',
  'stacks.c', 'system.c', 'text.c', 'notes.c', 'state.c', 'visit.c', 'process_wrappers.c', 'thread.c', 'timing.c', 'tree.c',
  'adaptive/adaptive.c', 'adaptive/extent.c', 'adaptive/patch.c',
  'metrics/allocations.c', 'metrics/counters.c', 'metrics/descriptor.c', 'metrics/metrics.c',
  'metrics/seats.c', 'metrics/usage.c', 'metrics/waits.c',
  'options/options.c', 'options/perf_events.c', 'options/template.c', 'options/words.c',
  'sampling/blocked.c', 'sampling/frame_pointer.c', 'sampling/interrupt.c', 'sampling/machine.c',
  'sampling/off_cpu.c', 'sampling/peek.c', 'sampling/rule.c', 'sampling/sampler.c',
  'sampling/sampling.c', 'sampling/stack.c', 'sampling/task.c', 'sampling/timer.c',
  'sampling/unwinder.c', 'sampling/watcher.c',
  'timeline/callback.c', 'timeline/calls.c', 'timeline/capture.c', 'timeline/chunks.c',
  'timeline/deferred.c', 'timeline/itt.c', 'timeline/marks.c', 'timeline/names.c',
  'timeline/recorder.c', 'timeline/slowest.c', 'timeline/store.c', 'timeline/traces.c',
)

shim_settings = {
  'include_directories': includes,
  'gnu_symbol_visibility': 'hidden',
  'c_args': [
    '-DTREEPROF_SHIM', '-DTREEPROF_DISABLE',
    # Floating-point registers and flags stay the program's.
    '-mgeneral-regs-only',
    # The program may replace any libc function with an instrumented one, so none may be called
    # behind the source's back.
    '-fno-builtin', '-fno-stack-protector', '-U_FORTIFY_SOURCE', '-fno-strict-aliasing',
  ] + cc.get_supported_arguments('-fno-tree-loop-distribute-patterns', '-fno-instrument-functions')
    + (host_machine.cpu_family() == 'aarch64' ? ['-mno-outline-atomics'] : []),
  # Bound at load: lazy binding needs more stack than a small thread or a signal handler has.
  'link_args': ['-Wl,-z,now', '-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions',
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  'link_depends': files('exports.map'),
  'override_options': ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'],
}
