/*
 * The CPU time that no sample stands for yet. With a perf event, most of it is system time that no
 * tick has met, and that must not outlast a start, stop or reset.
 */
#ifndef SHIM_FEATURES_SAMPLING_BACKLOG_H
#define SHIM_FEATURES_SAMPLING_BACKLOG_H

#include "shim/features/sampling/sampler.h"

/* Up to `cpu_ns` on the thread's clock. Counts the samples that never arrived. */
uint64_t backlog_ns(struct sampler *sampler, uint64_t cpu_ns, uint64_t *missed);
/* For the thread that is about to give a command. */
void backlog_flush(struct sampler *sampler, struct thread *thread);
/* For any thread, when it may have learnt of a command. */
void backlog_follow_commands(struct sampler *sampler, struct thread *thread);
/* Takes the commands so far as followed. */
void backlog_note_commands(struct sampler *sampler, const struct thread *thread);

#endif
