/* Sampling as a feature of the shim: which threads are sampled, and from when to when. */
#include "shim/features/sampling/sampling.h"

#include "internal/wrappers.h"
#include "shim/core/feature.h"
#include "shim/core/upcalls.h"
#include "shim/features/sampling/backlog.h"
#include "shim/features/sampling/blocked.h"
#include "shim/features/sampling/timer.h"
#include "shim/features/sampling/watcher.h"
#include "shim/file/notes.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/interrupt.h"
#include "shim/os/lookup.h"
#include "shim/os/say.h"
#include "shim/os/settings.h"

#include <errno.h>

static bool has_rules;
static bool has_thread_wrappers; /* libtreeprof-sample.so is loaded. */
static long sampled_pid;
/* CPU time before the profile began, and of sampled threads that have ended. */
static uint64_t accounted_cpu_ns;

static bool is_sampled(enum sample_kind kind)
{
    return settings.options.sample == kind;
}

static bool samples_time(void)
{
    return is_sampled(SAMPLE_CPU) || is_sampled(SAMPLE_WALL);
}

static bool wanted(const struct options *options)
{
    return options->sample != SAMPLE_NONE || options->mode == MODE_ADAPTIVE;
}

static bool uses_timers(void)
{
    /* Under gVisor a CPU timer may fire after its thread has blocked, and end the wait early. */
    if (tick_clock.cpu_is_coarse && !samples_time())
        return false;
    return wanted(&settings.options) && !is_sampled(SAMPLE_ALLOC) && !is_sampled(SAMPLE_CUSTOM) &&
           !settings.disabled;
}

static bool is_first_time(bool *done)
{
    return !__atomic_exchange_n(done, true, __ATOMIC_ACQ_REL);
}

/* Any fork, also a raw one, leaves the parent's threads and timers behind. */
static void notice_fork(void)
{
    long pid = SYS(SYS_getpid);
    if (sampled_pid && sampled_pid != pid) {
        samplers_forget_parent();
        watcher_forget_parent();
    }
    sampled_pid = pid;
}

static void process_started(void)
{
    notice_fork();
    has_rules = rules_start();
    timers_start();
    static bool warned;
    if (tick_clock.cpu_is_coarse && samples_time() && is_first_time(&warned))
        warn("on this system a sample can make a blocking call fail with EINTR", NULL, NULL);
    accounted_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID) - clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (is_sampled(SAMPLE_WALL))
        blocked_start();
    if (is_sampled(SAMPLE_WALL) && process_generation > 1 && !wiped->may_use_libc)
        warn("can't sample blocked threads: ",
             "no thread can be started in a child of clone or _Fork", NULL);
}

static void thread_started(struct thread *thread)
{
    static bool warned;
    if (watcher_is_calling())
        return;
    struct sampler *sampler = has_rules ? sampler_claim() : NULL;
    long result = !sampler ? -ENOMEM : uses_timers() ? timer_start(sampler) : 0;
    if (result < 0 && is_first_time(&warned))
        warn("a thread can't be sampled: ", describe_error(result), NULL);
    if (!sampler)
        return;
    backlog_note_commands(sampler, thread);
    if (is_sampled(SAMPLE_WALL))
        watch_begin(sampler, thread);
}

static void thread_ended(struct thread *thread)
{
    struct sampler *sampler = this_sampler;
    if (!sampler)
        return;
    if (samples_time())
        timer_charge_remainder(sampler, thread);
    timer_stop(sampler);
    watch_end(sampler);
    sampler_release();
    if (samples_time())
        __atomic_fetch_add(&accounted_cpu_ns, clock_ns(CLOCK_THREAD_CPUTIME_ID), __ATOMIC_RELAXED);
    /* Without libtreeprof-sample.so, this is the first sign of a pthread_cancel. */
    if (uses_timers())
        timers_reinstall_handler();
}

static void flushing(struct thread *thread)
{
    if (this_sampler && samples_time())
        backlog_flush(this_sampler, thread);
}

static void resumed(struct thread *thread)
{
    if (this_sampler && samples_time())
        backlog_follow_commands(this_sampler, thread);
}

static void tree_started(struct track *track)
{
    track->sampled_in_kernel = NULL;
    blocked_discard(track->tree);
}

static void tree_reset(struct track *track)
{
    track->sampled_in_kernel = NULL;
    if (this_sampler)
        this_sampler->last_sampled = NULL;
}

/* Sets the thread up now: it may never make the instrumented call that would do so. */
static void start_this_thread(void)
{
    if (!samples_time())
        return;
    struct thread *thread = thread_enter(CALLER_SP());
    if (thread)
        thread_leave(thread);
    if (thread && is_sampled(SAMPLE_WALL))
        watcher_start();
}

static void loaded(void)
{
    int saved_errno = errno;
    has_thread_wrappers = lookup_in_later_modules("treeprof_private_announces_threads");
    start_this_thread();
    errno = saved_errno;
}

static void forked(void)
{
    int saved_errno = errno;
    notice_fork();
    /* Most children soon call exec: this one gets a profile only with its first sample. */
    bool has_watcher = is_sampled(SAMPLE_WALL) && wiped->may_use_libc;
    if (samples_time() && !has_watcher && has_rules && sampler_claim())
        timer_start(this_sampler);
    else if (has_watcher)
        start_this_thread();
    errno = saved_errno;
}

static bool some_threads_went_unsampled(void)
{
    enum {
        NOTICEABLE_NS = 10000000,
        NOTICEABLE_PARTS = 10
    };
    uint64_t all = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t accounted = LOAD(accounted_cpu_ns) + watcher_cpu_ns();
    for (struct sampler *sampler = samplers_first(); sampler; sampler = sampler->next) {
        uint32_t tid = LOAD(sampler->tid);
        accounted += tid ? clock_thread_cpu_ns(tid) : 0;
    }
    return all > accounted + NOTICEABLE_NS + all / NOTICEABLE_PARTS;
}

static void process_finishing(void)
{
    if (!process_has_profile())
        return;
    struct thread *thread = samples_time() && this_sampler ? thread_enter(CALLER_SP()) : NULL;
    if (thread) {
        timer_charge_remainder(this_sampler, thread);
        thread_leave(thread);
    }
    timers_finish();
    if (samples_time() && !has_thread_wrappers && some_threads_went_unsampled())
        warn("threads that made no instrumented call were not sampled: ",
             "use treeprof run, or also preload libtreeprof-sample.so", NULL);
}

const struct feature sampling_feature = {.wanted = wanted,
                                         .loaded = loaded,
                                         .forked = forked,
                                         .process_started = process_started,
                                         .process_finishing = process_finishing,
                                         .thread_started = thread_started,
                                         .thread_ended = thread_ended,
                                         .flushing = flushing,
                                         .resumed = resumed,
                                         .tree_started = tree_started,
                                         .tree_reset = tree_reset};

void treeprof_private_sample_thread(void)
{
    int saved_errno = errno;
    /* A library's constructor may start threads before the shim's has run. */
    if (!LOAD(wiped) && !settings.disabled) {
        thread_mute();
        process_load();
        thread_unmute();
    }
    if (!watcher_is_calling())
        start_this_thread();
    errno = saved_errno;
}

void treeprof_private_sample_reclaim(void)
{
    if (uses_timers() && this_thread)
        timers_reinstall_handler();
}

void sampling_before_signal_limit(void)
{
    __atomic_fetch_add(&wiped->signal_limit_changes, 1, __ATOMIC_SEQ_CST);
    if (sampled_pid == SYS(SYS_getpid))
        timers_close_perf_clocks();
}

void sampling_after_signal_limit(void)
{
    __atomic_fetch_add(&wiped->signal_limit_changes, 1, __ATOMIC_SEQ_CST);
}

void sampling_before_exec(void)
{
    if (this_sampler)
        timer_before_exec(this_sampler);
}

static bool is_due(struct sampler *sampler)
{
    if (!is_sampled(SAMPLE_ALLOC))
        return true;
    bool due = sampler->allocations_to_skip == 0;
    sampler->allocations_to_skip =
        (due ? settings.options.interval : sampler->allocations_to_skip) - 1;
    return due;
}

static NEVER_INLINE void walk_own_stack(struct sample_stack *stack, const struct track *track)
{
    struct stack_origin origin = {0};
    registers_capture(&origin.registers);
    origin.peeker.page = (uintptr_t)&origin & -MIN_PAGE_SIZE;
    stack_walk(stack, track, &origin);
    stack->in_profiler = false;
}

static void sample_caller(struct sample_weight weight)
{
    struct thread *thread = thread_enter(CALLER_SP());
    if (!thread)
        return;
    struct sampler *sampler = this_sampler;
    if (sampler && thread_is_recording(thread) && is_due(sampler)) {
        walk_own_stack(&sampler->stack, thread->track);
        stack_record(&sampler->stack, thread->track, weight);
    }
    thread_leave(thread);
}

struct live_node *sampling_node_here(struct thread *thread)
{
    struct sampler *sampler = this_sampler;
    if (!sampler || is_sampled(SAMPLE_NONE))
        return NULL;
    walk_own_stack(&sampler->stack, thread->track);
    bool is_whole;
    struct live_node *node = stack_node(&sampler->stack, thread->track, &is_whole);
    return node == thread->track->tree->root ? NULL : node;
}

void sampling_charge_queued(struct thread *thread, struct live_node *node, uint64_t ticks)
{
    struct sampler *sampler = this_sampler;
    if (!sampler || !sampler->watch.thread || !node || !thread_is_recording(thread) ||
        ticks_to_ns(ticks) < settings.options.interval)
        return;
    uint64_t wait =
        ns_to_ticks(off_cpu_take_queued(&sampler->watch.off_cpu, (int64_t)ticks_to_ns(ticks)));
    node_add_samples(node, (struct sample_weight){.ticks = wait, .wait_ticks = wait}, false);
}

void sampling_take_custom(void)
{
    if (is_sampled(SAMPLE_CUSTOM))
        sample_caller((struct sample_weight){.samples = 1});
}

void sampling_on_allocation(size_t bytes)
{
    uint64_t count = settings.options.interval, all_bytes;
    if (!is_sampled(SAMPLE_ALLOC))
        return;
    if (__builtin_mul_overflow(bytes, count, &all_bytes))
        all_bytes = 0;
    sample_caller(
        (struct sample_weight){.samples = 1, .alloc_bytes = all_bytes, .alloc_count = count});
}
