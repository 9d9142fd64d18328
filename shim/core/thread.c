#include "shim/core/thread.h"

#include "format/control.h"
#include "format/metrics.h"
#include "shim/core/adaptive/adaptive.h"
#include "shim/core/adaptive/budget.h"
#include "shim/core/adaptive/counts.h"
#include "shim/core/clones.h"
#include "shim/core/dropped.h"
#include "shim/core/feature.h"
#include "shim/core/frames.h"
#include "shim/core/modules.h"
#include "shim/core/thread_registry.h"
#include "shim/core/timing.h"
#include "shim/core/upcalls.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/settings.h"

#include <signal.h>

THREAD_LOCAL struct thread *this_thread;

static THREAD_LOCAL uint32_t muted;
static THREAD_LOCAL bool missed_a_call; /* For lack of memory for its state. */
static THREAD_LOCAL uint64_t mask_when_muted;
static THREAD_LOCAL long vfork_parent; /* Its pid. */

struct thread *thread_current(void)
{
    struct thread **place = clones_thread_place();
    return place ? *place : NULL;
}

static void make_hook_state_stale(void)
{
    struct thread *thread = thread_current();
    if (thread && !hook_is_running(thread->hook_state))
        thread->hook_state = HOOK_STATE_STALE;
}

static uint64_t signal_mask(void)
{
    uint64_t mask = 0;
    SYS(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof mask);
    return mask;
}

void thread_mute(void)
{
    if (!muted)
        mask_when_muted = signal_mask();
    muted++;
    IN_ORDER();
    make_hook_state_stale();
}

void thread_unmute(void)
{
    IN_ORDER();
    muted--;
}

void thread_expect_vfork(void)
{
    if (!wiped || !clones_thread_place())
        return;
    wiped->has_vforked = true;
    vfork_parent = SYS(SYS_getpid);
    make_hook_state_stale();
}

static bool in_vfork_child(void)
{
    if (vfork_parent && (!wiped->has_vforked || vfork_parent == SYS(SYS_getpid)))
        vfork_parent = 0;
    return vfork_parent;
}

bool thread_times_calls(void)
{
    return settings.options.mode != MODE_COUNT && settings.options.sample == SAMPLE_NONE;
}

enum fast_path thread_plain_path(void)
{
    if (!thread_times_calls())
        return PATH_COUNT;
    return clock_has_fast_read() ? PATH_EXACT : PATH_NONE;
}

static enum fast_path choose_fast_path(const struct thread *thread)
{
    enum fast_path path =
        thread->parked_span || modules_unloading() ? PATH_NONE : thread_plain_path();
    if (path != PATH_EXACT)
        return path;
    if (adaptive_is_on())
        return PATH_ADAPTIVE;
    return call_followers[0] ? PATH_FOLLOWED : PATH_EXACT;
}

void thread_set_parked(struct thread *thread, uint64_t span_id)
{
    PUBLISH(thread->parked_span, span_id);
    thread->fast_path = choose_fast_path(thread);
}

static void add_suspended(struct track *track, uint64_t ticks)
{
    const char *name = metric_table[METRIC_SUSPENDED_NS].name;
    if (track->top > track->frames && track->top->node)
        node_add_metric(track, track->top->node, intern_text(NULL, name), ticks_to_ns(ticks));
}

/* Part of the gap since the last event may have been before a reset, or during a stop. */
static void charge_recorded_part(struct thread *thread, uint64_t now, uint64_t wait)
{
    struct track *track = thread->track;
    struct live_tree *tree = track->tree;
    uint64_t gap = now > tree->last_ticks ? now - tree->last_ticks : 0;
    uint64_t recorded = control_recorded_since(&thread->control, tree, now);
    recorded = recorded < gap ? recorded : gap;
    tree->last_ticks = now;
    tree->stopped_ticks_seen = now - control_recording_time(&thread->control, now);
    if (tree->state == LIVE_TREE_SUSPENDED) {
        timing_shift_frames(track, gap);
        if (thread->timed && recorded)
            add_suspended(track, recorded);
    } else if (thread->timed && recorded) {
        /* Which part of the gap was the wait is not known: share it out evenly. */
        wait = recorded == gap ? wait : (uint64_t)((__uint128_t)wait * recorded / gap);
        timing_add(thread, tree->current, recorded, wait);
        if (gap > tick_clock.gap_ticks)
            FEATURES(gap, thread, tree->current, wait);
    }
}

static void apply_reset(struct track *track)
{
    snapshot_hand_over(track->tree);
    tree_clear(track->tree);
    FEATURES(tree_reset, track);
}

void track_catch_up(struct thread *thread, uint64_t now)
{
    struct track *track = thread->track;
    struct live_tree *tree = track->tree;
    const struct live_control *control = &thread->control;
    bool was_reset = tree->resets_seen != control->resets;
    bool was_stopped = tree->stopped_ticks_seen != now - control_recording_time(control, now);
    bool reopens = was_reset || was_stopped || track->lacks_nodes;
    if (was_reset)
        apply_reset(track);
    if (track->modules_seen != modules_version())
        tree_forget_unloaded(track);
    reopens |= adaptive_forget_retired(track);
    if (was_reset || (was_stopped && !thread->stopped))
        frames_interrupt(track, was_reset ? FRAME_UNCOUNTED | FRAME_PARTIAL : FRAME_PARTIAL);
    if (!thread->stopped)
        frames_give_nodes(track);
    frames_publish_current(track);

    bool long_gap = thread->timed && tree->state != LIVE_TREE_SUSPENDED &&
                    now - tree->last_ticks > tick_clock.gap_ticks;
    uint64_t wait = long_gap ? timing_measure_wait(thread, &now) : 0;
    charge_recorded_part(thread, now, wait);
    if (wait && adaptive_is_on()) /* During a stop, any function may have waited. */
        budget_note_wait(thread, was_stopped ? NULL : tree->current, wait);
    tree->resets_seen = control->resets;
    tree->tid = thread->tid;
    tree->anchor = thread->anchor;
    tree->state = thread->ended ? LIVE_TREE_ENDED : LIVE_TREE_ACTIVE;
    FEATURES(resumed, thread);
    if (reopens && !thread->stopped)
        frames_reopen(thread, now);
}

/* Retired functions are counted in the thread's own tree, also while a fiber runs. */
static void catch_up_own_track(struct thread *thread)
{
    struct track *running = thread->track;
    if (thread->own.tree->resets_seen == thread->control.resets)
        return;
    thread->track = &thread->own;
    track_catch_up(thread, clock_ticks());
    thread->own.tree->state = LIVE_TREE_SUSPENDED;
    thread->track = running;
}

static void catch_up(struct thread *thread)
{
    struct live_control control;
    if (thread->parked_span)
        openmp_settle(thread);
    thread->epoch_seen = LOAD(*thread->epoch);
    /* A reset can't wait for a later writer to finish: calls counted meanwhile would be lost. */
    if (control_try_read(&arena->process.control, &control) ||
        control.resets != thread->control.resets)
        thread->control = control;
    thread->stopped = thread->control.stopped;
    thread->timed = thread_times_calls();
    thread->cost.untimed_ticks = thread->timed && !thread->stopped ? cost_figures.untimed_ticks : 0;
    thread->fast_path = choose_fast_path(thread);
    thread->switched_in_hook = false;
    counts_catch_up(thread);
    if (thread->track != &thread->own && adaptive_has_retired())
        catch_up_own_track(thread);
    track_catch_up(thread, clock_ticks());
}

/* A signal handler that interrupts a hook runs below it on the stack, or on a stack of its own. */
static bool hook_was_abandoned(const struct thread *thread, uintptr_t sp)
{
    return sp >= thread->hook_state && !thread->switched_in_hook && !on_signal_stack();
}

static bool interrupts_hook(const struct thread *thread, uintptr_t sp)
{
    /* A fork wipes the state, and the program's fork handlers may come before the shim's. */
    return thread->fork.hook_state ||
           (hook_is_running(thread->hook_state) && !hook_was_abandoned(thread, sp));
}

static struct thread *refuse(struct thread *thread, enum live_dropped what, uintptr_t callee)
{
    if (callee)
        dropped_add_call(thread, what, callee);
    return NULL;
}

/* With signals blocked: no handler can jump away and leave this half done, or fork within it. */
static struct thread *enter_and_catch_up(uintptr_t sp)
{
    if (!process_start())
        return NULL;
    struct thread *thread = thread_current();
    if (!thread || thread->generation != process_generation) {
        thread = thread_registry_join(sp);
        if (thread && missed_a_call) /* That call may still be open, so no path is known. */
            thread->own.frames[0].node = tree_overflow_marker(&thread->own);
    }
    if (thread) {
        hook_begin(thread, sp);
        catch_up(thread);
    }
    return thread;
}

struct thread *thread_enter_slow(uintptr_t sp, uintptr_t callee)
{
    struct thread **place = clones_thread_place(), *thread = place ? *place : NULL;
    if (!place)
        return refuse(NULL, LIVE_DROPPED_VFORK_CALLS, callee);
    if (muted) /* A handler runs with its own signal blocked. */
        return callee && signal_mask() != mask_when_muted
                   ? refuse(thread, LIVE_DROPPED_SIGNAL_CALLS, callee)
                   : NULL;
    if (in_vfork_child())
        return refuse(thread, LIVE_DROPPED_VFORK_CALLS, callee);
    if (thread && interrupts_hook(thread, sp))
        return refuse(thread, LIVE_DROPPED_SIGNAL_CALLS, callee);
    if (place != &this_thread) {
        clones_check_ended();
        if (thread && thread_enter_fast(thread, sp))
            return thread;
    }
    if (!process_start())
        return NULL;
    uint64_t mask = signals_block();
    thread = enter_and_catch_up(sp);
    missed_a_call |= !thread && callee;
    signals_restore(mask);
    return thread ? thread : refuse(NULL, LIVE_DROPPED_CALLS, callee);
}

void thread_flush_time(void)
{
    struct thread *thread = thread_current() ? thread_enter(CALLER_SP()) : NULL;
    if (thread) {
        timing_charge(thread);
        FEATURES(flushing, thread);
        thread_leave(thread);
    }
}
