#include "shim/features/sampling/backlog.h"

#include "format/control.h"
#include "shim/features/sampling/timer.h"
#include "shim/os/clock.h"
#include "shim/os/interrupt.h"

uint64_t backlog_ns(struct sampler *sampler, uint64_t cpu_ns, uint64_t *missed)
{
    uint64_t ns = cpu_ns > sampler->sampled_cpu_ns ? cpu_ns - sampler->sampled_cpu_ns : 0;
    uint32_t losses = interrupt_losses();
    if (losses != sampler->signal_losses_seen && ns >= 2 * timer_period_ns()) {
        *missed = ns / timer_period_ns() - 1;
        ns = timer_period_ns();
        sampler->sampled_cpu_ns = cpu_ns - ns;
    }
    sampler->signal_losses_seen = losses;
    return ns;
}

/* Takes the whole periods: the rest is the next sample's. */
static uint64_t take_backlog(struct sampler *sampler, uint64_t *missed)
{
    uint64_t ns = backlog_ns(sampler, clock_ns(CLOCK_THREAD_CPUTIME_ID), missed);
    ns = ns > sampler->sample_ns ? ns - sampler->sample_ns : 0;
    ns -= ns % timer_perf_period_ns();
    sampler->sampled_cpu_ns += ns;
    return ns;
}

/* The last sample is the second choice, as it mostly shows code that used no system time. */
static struct live_node *backlog_node(const struct sampler *sampler, const struct thread *thread)
{
    if (thread->track->sampled_in_kernel)
        return thread->track->sampled_in_kernel;
    return thread->track == &thread->own ? sampler->last_sampled : NULL;
}

static void settle_backlog(struct sampler *sampler, struct thread *thread, bool was_recorded)
{
    uint64_t mask = signals_block(), missed = 0, ns = take_backlog(sampler, &missed);
    struct live_node *node = backlog_node(sampler, thread);
    if (was_recorded && node)
        node_add_samples(node, (struct sample_weight){.ticks = ns_to_ticks(ns)}, false);
    if (was_recorded)
        tree_drop(thread->track->tree, LIVE_DROPPED_SAMPLES,
                  missed + (node ? 0 : ns / timer_perf_period_ns()));
    signals_restore(mask);
}

void backlog_flush(struct sampler *sampler, struct thread *thread)
{
    bool records = thread_is_recording(thread);
    if (!sampler->perf_clock.mapping || (records && !backlog_node(sampler, thread)))
        return;
    settle_backlog(sampler, thread, records);
    sampler->is_flushed = true;
}

/*
 * The sample that brings news of a command stands for no time before it. That leaves one period,
 * or more if it ends a long system call, during which no sample could arrive.
 */
static void limit_sample(struct sampler *sampler, uint64_t since_command_ns)
{
    uint64_t most = clock_ns(CLOCK_THREAD_CPUTIME_ID) - sampler->interrupted_cpu_ns;
    most = most < since_command_ns ? most : since_command_ns;
    most = most > timer_period_ns() ? most : timer_period_ns();
    sampler->sample_ns = sampler->sample_ns < most ? sampler->sample_ns : most;
}

void backlog_note_commands(struct sampler *sampler, const struct thread *thread)
{
    sampler->resets_seen = thread->control.resets;
    sampler->was_stopped = thread->stopped;
    sampler->seen_at = control_recording_time(&thread->control, clock_ticks());
    sampler->is_flushed = false;
}

void backlog_follow_commands(struct sampler *sampler, struct thread *thread)
{
    const struct live_control *control = &thread->control;
    bool was_reset = sampler->resets_seen != control->resets;
    if (!was_reset && sampler->was_stopped == thread->stopped)
        return;
    if (sampler->perf_clock.mapping && !sampler->is_flushed) {
        uint64_t from = was_reset ? control->reset_at : sampler->seen_at;
        uint64_t recorded = control_recording_time(control, clock_ticks()) - from;
        limit_sample(sampler, thread->stopped ? UINT64_MAX : ticks_to_ns(recorded));
        settle_backlog(sampler, thread,
                       !was_reset && !sampler->was_stopped && !thread->track->suppressed);
    }
    backlog_note_commands(sampler, thread);
}
