#include "shim/features/sampling/timer.h"

#include "shim/file/arena.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/interrupt.h"
#include "shim/os/settings.h"

#include <errno.h>
#include <signal.h>

enum {
    NS_PER_SECOND = 1000000000
};

static bool finished;
static uint64_t unsampled_ns; /* Of threads that ended without a sample. */
static uint64_t tick_ns;      /* The kernel looks at CPU timers only on a scheduler tick. */

static uint64_t period_ns(void)
{
    return settings.options.interval > tick_ns ? settings.options.interval : tick_ns;
}

/* The CPU time that a sample taken now stands for. Counts the samples that never arrived. */
static uint64_t elapsed_cpu_ns(struct sampler *sampler, uint64_t *missed)
{
    uint64_t now = clock_ns(CLOCK_THREAD_CPUTIME_ID), before = sampler->sampled_cpu_ns;
    uint32_t losses = interrupt_losses();
    bool signal_was_lost = losses != sampler->signal_losses_seen;
    sampler->sampled_cpu_ns = now;
    sampler->signal_losses_seen = losses;
    if (now < before)
        return 0;
    if (!signal_was_lost || now - before < 2 * period_ns())
        return now - before;
    *missed = (now - before) / period_ns() - 1;
    return period_ns();
}

static struct sample_weight take_weight(struct sampler *sampler, uint64_t *missed)
{
    /* In adaptive mode the hooks measure the time, and samples only tell how to share it. */
    if (settings.options.sample == SAMPLE_NONE)
        return (struct sample_weight){.samples = 1};
    uint64_t wait =
        sampler->watch.thread ? ns_to_ticks(off_cpu_take_queued(&sampler->watch.off_cpu)) : 0;
    return (struct sample_weight){1, ns_to_ticks(elapsed_cpu_ns(sampler, missed)) + wait, wait};
}

/* For a sample inside a hook, when no node may be added. It changes only fields that hooks don't.
 */
static void record_overhead(struct thread *thread, struct sample_weight weight)
{
    struct live_tree *tree = thread->track->tree;
    if (thread->generation != process_generation || !tree || !thread_is_recording(thread))
        return;
    if (tree->current && tree->current != tree->root)
        node_add_samples(tree->current, weight, true);
    else if (weight.ticks)
        tree_drop(tree, LIVE_DROPPED_SAMPLES, 1);
}

static bool wants_stack(const struct thread *thread)
{
    /* Outside every instrumented function, adaptive mode has no time to share. */
    return thread_is_recording(thread) &&
           (settings.options.sample != SAMPLE_NONE || thread->track->top != thread->track->frames);
}

static void take_sample(void *signal_context)
{
    const ucontext_t *context = signal_context;
    struct sampler *sampler = this_sampler;
    uint64_t missed = 0;
    struct sample_weight weight = take_weight(sampler, &missed);
    if (this_thread && hook_is_running(this_thread->hook_state)) {
        record_overhead(this_thread, weight);
        return;
    }
    struct stack_origin origin = {.registers = registers_of_context(context),
                                  .signal_stack = context->uc_stack};
    struct thread *thread = thread_enter(origin.registers.value[REGISTER_SP]);
    if (!thread)
        return;
    if (wants_stack(thread)) {
        stack_walk(&sampler->stack, thread->track, &origin);
        struct live_node *node = stack_record(&sampler->stack, thread->track, weight);
        sampler->last_sampled = thread->track == &thread->own ? node : NULL;
        tree_drop(thread->track->tree, LIVE_DROPPED_SAMPLES, missed);
    }
    thread_leave(thread);
}

static void on_interrupt(void *context)
{
    struct sampler *sampler = this_sampler;
    if (sampler && !LOAD(finished))
        call_on_stack(context, take_sample, sampler->handler_stack + HANDLER_STACK_SIZE);
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

static void find_tick(void)
{
    struct timespec resolution = {0};
    if (!tick_ns && SYS(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &resolution) == 0)
        tick_ns = (uint64_t)resolution.tv_nsec;
}

static long arm(int timer)
{
    /* A random start gives a thread that is shorter than the interval its fair chance. */
    uint64_t interval = settings.options.interval;
    uint64_t random = clock_ns(CLOCK_MONOTONIC) * 0x9e3779b97f4a7c15 >> 8;
    uint64_t first = 1 + (interval > tick_ns ? random % (interval - tick_ns) : 0);
    /* One that has expired before it is set would fire at once, inside the shim. */
    enum {
        SETTING_NS = 10000
    };
    struct itimerspec times = {timespec_of(interval), timespec_of(first + SETTING_NS)};
    return SYS(SYS_timer_settime, timer, 0, &times, NULL);
}

long timer_start(struct sampler *sampler)
{
    if (sampler->timer != NO_TIMER)
        return 0;
    if (!interrupt_install(on_interrupt))
        return -EINVAL;
    find_tick();
    sampler->started_cpu_ns = sampler->sampled_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sampler->signal_losses_seen = interrupt_losses();
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLING_SIGNAL,
                             .sigev_value.sival_ptr = SAMPLING_TIMER_TAG,
                             ._sigev_un._tid = (pid_t)sampler->tid};
    long result = SYS(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer);
    return result < 0 ? result : arm(sampler->timer);
}

void timer_stop(struct sampler *sampler)
{
    if (sampler->timer != NO_TIMER)
        SYS(SYS_timer_delete, sampler->timer);
    sampler->timer = NO_TIMER;
}

/*
 * Threads that are shorter than a period mostly get no sample. Their time goes to the next such
 * thread that does get one, and counts as missed until then.
 */
void timer_charge_remainder(struct sampler *sampler, struct thread *thread)
{
    if (sampler->timer == NO_TIMER || !thread_is_recording(thread))
        return;
    uint64_t missed = 0;
    struct sample_weight rest = take_weight(sampler, &missed);
    rest.samples = 0;
    if (!sampler->last_sampled) {
        __atomic_fetch_add(&unsampled_ns, ticks_to_ns(rest.ticks - rest.wait_ticks),
                           __ATOMIC_RELAXED);
        return;
    }
    if (sampler->sampled_cpu_ns - sampler->started_cpu_ns < 2 * period_ns())
        rest.ticks += ns_to_ticks(__atomic_exchange_n(&unsampled_ns, 0, __ATOMIC_RELAXED));
    node_add_samples(sampler->last_sampled, rest, false);
    tree_drop(thread->own.tree, LIVE_DROPPED_SAMPLES, missed);
}

void timers_start(void)
{
    unsampled_ns = 0;
}

void timers_reinstall_handler(void)
{
    interrupt_install(on_interrupt);
}

void timers_finish(void)
{
    PUBLISH(finished, true);
    if (LOAD(unsampled_ns))
        __atomic_fetch_add(&arena->process.dropped[LIVE_DROPPED_SAMPLES],
                           LOAD(unsampled_ns) / period_ns(), __ATOMIC_RELAXED);
}
