#include "shim/features/sampling/timer.h"

#include "shim/core/adaptive/adaptive.h"
#include "shim/core/cpu_account.h"
#include "shim/features/sampling/backlog.h"
#include "shim/file/arena.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/interrupt.h"
#include "shim/os/settings.h"

#include <errno.h>
#include <signal.h>

enum {
    NS_PER_SECOND = 1000000000,
    SHORTEST_PERF_PERIOD_NS = 250000,
    EVERY_TICK_NS = 500000,
    /* System time that no tick has met for this many ticks goes to any sample. */
    LONGEST_BACKLOG_TICKS = 8,
    /* The calling thread's CPUCLOCK_VIRT, which moves on with each tick that finds user mode. */
    THREAD_USER_CLOCK = -3
};

struct interrupt {
    const ucontext_t *context;
    enum interrupt_source source;
    bool is_in_kernel; /* A tick that stands for system time. */
};

static bool finished, has_asked_for_perf;
static uint64_t unsampled_ns; /* Of threads that ended without a sample. */
static uint64_t tick_ns;      /* The kernel looks at CPU timers only on a scheduler tick. */

uint64_t timer_period_ns(void)
{
    return settings.options.interval > tick_ns ? settings.options.interval : tick_ns;
}

/* A little off the round figure, so that it keeps step with neither the tick nor the program. */
uint64_t timer_perf_period_ns(void)
{
    uint64_t ns = settings.options.interval;
    ns = ns > SHORTEST_PERF_PERIOD_NS ? ns : SHORTEST_PERF_PERIOD_NS;
    return ns - ns / 37;
}

static struct timespec timespec_of(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
}

static long set_timer(int timer, uint64_t interval_ns, uint64_t first_ns)
{
    struct itimerspec times = {timespec_of(interval_ns), timespec_of(first_ns)};
    return SYS(SYS_timer_settime, timer, 0, &times, NULL);
}

static void renew_perf_clock(struct sampler *sampler, uint64_t cpu_ns)
{
    struct perf_clock *clock = &sampler->perf_clock;
    uint32_t changes = LOAD(wiped->signal_limit_changes);
    if (sampler->perf_was_refused || changes % 2 ||
        (clock->mapping && cpu_ns < clock->renewal_cpu_ns))
        return;
    sampler->perf_was_refused = !perf_clock_open(clock, timer_perf_period_ns(), cpu_ns);
    if (LOAD(wiped->signal_limit_changes) != changes)
        perf_clock_close(clock);
    sampler->user_ns_at_tick = clock_ns(THREAD_USER_CLOCK);
    uint64_t interval_ns = clock->mapping ? EVERY_TICK_NS : settings.options.interval;
    set_timer(sampler->timer, interval_ns, interval_ns);
}

static bool tick_was_in_kernel(struct sampler *sampler)
{
    uint64_t before = sampler->user_ns_at_tick;
    sampler->user_ns_at_tick = clock_ns(THREAD_USER_CLOCK);
    return sampler->user_ns_at_tick == before;
}

/*
 * The part of the backlog that an interrupt stands for. A perf event's stands for one period. The
 * periods that ended in the kernel bring none, and go to the next tick that finds the thread there.
 */
static uint64_t part_for(const struct sampler *sampler, const struct interrupt *interrupt,
                         uint64_t backlog)
{
    if (!sampler->perf_clock.mapping)
        return backlog;
    uint64_t period = timer_perf_period_ns(),
             longest = 2 * period + LONGEST_BACKLOG_TICKS * tick_ns;
    if (interrupt->is_in_kernel || backlog > longest)
        return backlog - backlog % period;
    /* If samples take longer than a period, some must go, or the program would never run. */
    if (interrupt->source == INTERRUPT_TIMER ||
        ticks_to_ns(clock_ticks() - sampler->handler_ended_at) < period / 2)
        return 0;
    return backlog < period + period / 2 ? backlog : period;
}

static struct sample_weight take_weight(struct sampler *sampler, uint64_t cpu_ns)
{
    sampler->sampled_cpu_ns += cpu_ns;
    /* In adaptive mode the hooks measure the time, and samples only tell how to share it. */
    if (settings.options.sample == SAMPLE_NONE) {
        uint64_t periods = sampler->perf_clock.mapping ? cpu_ns / timer_perf_period_ns() : 0;
        return (struct sample_weight){.samples = periods ? periods : 1};
    }
    struct watch *watch = &sampler->watch;
    uint64_t wait =
        watch->thread ? ns_to_ticks(off_cpu_take_queued(&watch->off_cpu, INT64_MAX)) : 0;
    return (struct sample_weight){
        .samples = 1, .ticks = ns_to_ticks(cpu_ns) + wait, .wait_ticks = wait};
}

/* For a sample inside a hook, when no node may be added. Changes only fields that hooks don't. */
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

/* Outside every instrumented function, adaptive mode has no measured time to share. */
static bool is_unmeasured(const struct thread *thread)
{
    return settings.options.sample == SAMPLE_NONE && thread->track->top == thread->track->frames;
}

static bool wants_stack(const struct thread *thread)
{
    return thread_is_recording(thread) &&
           (!is_unmeasured(thread) || (adaptive_is_on() && adaptive->has_retired_a_root));
}

static void take_sample(struct sampler *sampler, const struct interrupt *interrupt, uint64_t missed)
{
    const ucontext_t *context = interrupt->context;
    struct thread *interrupted = thread_current();
    if (interrupted && hook_is_running(interrupted->hook_state)) {
        record_overhead(interrupted, take_weight(sampler, sampler->sample_ns));
        return;
    }
    struct stack_origin origin = {.registers = registers_of_context(context),
                                  .signal_stack = context->uc_stack};
    struct thread *thread = thread_enter(origin.registers.value[REGISTER_SP]);
    /* Only now: entering may have met a command, or ended a barrier that takes its own wait. */
    struct sample_weight weight = take_weight(sampler, sampler->sample_ns);
    if (!thread)
        return;
    cpu_account_refresh(clock_ticks());
    if (wants_stack(thread)) {
        if (sampler->perf_was_refused)
            arena->process.sampled_on_ticks = true;
        if (is_unmeasured(thread))
            weight.ticks = ns_to_ticks(sampler->sample_ns);
        stack_walk(&sampler->stack, thread->track, &origin);
        struct live_node *node = stack_record(&sampler->stack, thread->track, weight);
        sampler->last_sampled = thread->track == &thread->own ? node : NULL;
        if (interrupt->is_in_kernel)
            thread->track->sampled_in_kernel = node;
        tree_drop(thread->track->tree, LIVE_DROPPED_SAMPLES, missed);
    }
    thread_leave(thread);
}

static void handle_interrupt(void *argument)
{
    struct interrupt *interrupt = argument;
    struct sampler *sampler = this_sampler;
    uint64_t cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), missed = 0;
    interrupt->is_in_kernel = sampler->perf_clock.mapping && interrupt->source == INTERRUPT_TIMER &&
                              tick_was_in_kernel(sampler);
    uint64_t ns = part_for(sampler, interrupt, backlog_ns(sampler, cpu_ns, &missed));
    sampler->sample_ns = ns;
    if (ns || missed) {
        take_sample(sampler, interrupt, settings.options.sample == SAMPLE_NONE ? 0 : missed);
        sampler->is_flushed = false;
    }
    sampler->sample_ns = 0;
    sampler->interrupted_cpu_ns = cpu_ns;
    if (ns && interrupt->source == INTERRUPT_PERF_EVENT)
        sampler->handler_ended_at = clock_ticks();
    /* A thread gets its perf event with its first tick, so short threads don't pay for one. */
    if (interrupt->source == INTERRUPT_TIMER && sampler->timer != NO_TIMER)
        renew_perf_clock(sampler, cpu_ns);
}

static void on_interrupt(void *context, enum interrupt_source source)
{
    struct sampler *sampler = this_sampler;
    if (sampler && !LOAD(finished))
        call_on_stack(&(struct interrupt){.context = context, .source = source}, handle_interrupt,
                      sampler->handler_stack + HANDLER_STACK_SIZE);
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
    return set_timer(timer, interval, first + SETTING_NS);
}

long timer_start(struct sampler *sampler)
{
    if (sampler->timer != NO_TIMER)
        return 0;
    if (!interrupt_install(on_interrupt))
        return -EINVAL;
    find_tick();
    sampler->started_cpu_ns = sampler->sampled_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sampler->interrupted_cpu_ns = sampler->started_cpu_ns;
    sampler->signal_losses_seen = interrupt_losses();
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLING_SIGNAL,
                             .sigev_value.sival_ptr = SAMPLING_TIMER_TAG,
                             ._sigev_un._tid = (pid_t)sampler->tid};
    long result = SYS(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer);
    if (result == 0)
        result = arm(sampler->timer);
    /* The kernel takes milliseconds over its first event. That must not be timed as a wait. */
    if (result == 0 && !__atomic_exchange_n(&has_asked_for_perf, true, __ATOMIC_RELAXED))
        renew_perf_clock(sampler, sampler->started_cpu_ns);
    return result;
}

void timer_stop(struct sampler *sampler)
{
    if (sampler->timer != NO_TIMER)
        SYS(SYS_timer_delete, sampler->timer);
    sampler->timer = NO_TIMER;
    perf_clock_close(&sampler->perf_clock);
}

void timer_before_exec(struct sampler *sampler)
{
    if (!sampler->perf_clock.mapping || sampler->tid != SYS(SYS_gettid))
        return;
    perf_clock_close(&sampler->perf_clock);
    interrupt_discard_pending();
}

/*
 * Threads that are shorter than a period mostly get no sample. Their time goes to the next such
 * thread that does get one, and counts as missed until then.
 */
void timer_charge_remainder(struct sampler *sampler, struct thread *thread)
{
    if (sampler->timer == NO_TIMER || !thread_is_recording(thread))
        return;
    if (thread->track->sampled_in_kernel)
        backlog_flush(sampler, thread);
    uint64_t missed = 0;
    struct sample_weight rest =
        take_weight(sampler, backlog_ns(sampler, clock_ns(CLOCK_THREAD_CPUTIME_ID), &missed));
    rest.samples = 0;
    if (!sampler->last_sampled) {
        __atomic_fetch_add(&unsampled_ns, ticks_to_ns(rest.ticks - rest.wait_ticks),
                           __ATOMIC_RELAXED);
        return;
    }
    if (sampler->sampled_cpu_ns - sampler->started_cpu_ns < 2 * timer_period_ns())
        rest.ticks += ns_to_ticks(__atomic_exchange_n(&unsampled_ns, 0, __ATOMIC_RELAXED));
    node_add_samples(sampler->last_sampled, rest, false);
    tree_drop(thread->own.tree, LIVE_DROPPED_SAMPLES, missed);
}

void timers_close_perf_clocks(void)
{
    for (struct sampler *sampler = samplers_first(); sampler; sampler = sampler->next)
        perf_clock_close(&sampler->perf_clock);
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
                           LOAD(unsampled_ns) / timer_period_ns(), __ATOMIC_RELAXED);
}
