#include "report/output/export/timeline.h"

#include "base/text.h"
#include "report/model/names.h"

#include <stdlib.h>

enum {
    FIRST_INVENTED_ID = 1 << 22 /* Above every pid that Linux gives out. */
};

/* Two processes of one host whose clocks disagree by more ran in different boots. */
static const int64_t same_boot_tolerance_ns = 10000000000;

bool timeline_was_recorded(const struct profile *profile)
{
    ARRAY_EACH(process, profile->processes)
        if (process->has_timeline)
            return true;
    return false;
}

static uint64_t own_clock_offset(const struct process *process)
{
    return process->started_unix_ns - process->started_monotonic_ns;
}

/* One machine's processes take one offset, so their monotonic times stay comparable exactly. */
static uint64_t shared_clock_offset(const struct profile *profile, const struct process *process)
{
    uint64_t own = own_clock_offset(process);
    ARRAY_EACH(other, profile->processes) {
        int64_t difference = (int64_t)(own_clock_offset(other) - own);
        if (other->host == process->host && difference > -same_boot_tolerance_ns &&
            difference < same_boot_tolerance_ns)
            return own_clock_offset(other);
    }
    return own;
}

/* Viewers join tracks that share a pid or tid, as they do after exec or on several hosts. */
struct id_pool {
    struct index taken;
    uint32_t invented;
};

static bool is_id(const void *context, uint32_t item)
{
    return *(const uint32_t *)context == item;
}

static uint32_t take_id(struct id_pool *pool, uint32_t wanted)
{
    uint64_t hash = hash_mix(0, wanted);
    if (!wanted || wanted >= FIRST_INVENTED_ID ||
        index_find(&pool->taken, hash, is_id, &wanted) != INDEX_NONE)
        return FIRST_INVENTED_ID + pool->invented++;
    index_add(&pool->taken, hash, wanted);
    return wanted;
}

static void add_tracks(struct timeline *timeline, const struct profile *profile,
                       const struct process *process, struct id_pool *pool)
{
    struct track track = {.process = process, .starts_process = true};
    ARRAY_EACH(thread, process->threads) {
        if (!thread->events.count)
            continue;
        if (track.starts_process) {
            track.pid = take_id(pool, process->pid);
            track.to_unix_ns = shared_clock_offset(profile, process);
        }
        track.thread = thread;
        bool is_main = thread->tid == process->pid;
        track.tid = is_main ? track.pid : take_id(pool, thread->tid);
        *ARRAY_ADD(timeline->tracks) = track;
        track.starts_process = false;
    }
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void set_axis(struct timeline *timeline)
{
    uint64_t origin_unix_ns = NO_TIME;
    ARRAY_EACH(track, timeline->tracks) {
        uint64_t start_ns =
            smaller(track->process->started_monotonic_ns, track->thread->events.items[0].start_ns);
        origin_unix_ns = smaller(origin_unix_ns, start_ns + track->to_unix_ns);
    }
    timeline->first_ns = timeline->tracks.count ? NO_TIME : 0;
    ARRAY_EACH(track, timeline->tracks) {
        track->to_axis_ns = track->to_unix_ns - origin_unix_ns;
        ARRAY_EACH(event, track->thread->events) {
            uint64_t start_ns = track_time(track, event->start_ns);
            uint64_t end_ns =
                add_saturating(start_ns, event->kind == EVENT_CALL ? event->wall_ns : 0);
            timeline->first_ns = smaller(timeline->first_ns, start_ns);
            if (end_ns > timeline->last_ns)
                timeline->last_ns = end_ns;
        }
    }
}

struct timeline timeline_build(const struct profile *profile)
{
    struct timeline timeline = {0};
    struct id_pool pool = {0};
    ARRAY_EACH(process, profile->processes)
        add_tracks(&timeline, profile, process, &pool);
    index_free(&pool.taken);
    set_axis(&timeline);
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->tracks.items);
    *timeline = (struct timeline){0};
}

struct timeline_walk timeline_walk_thread(const struct thread *thread)
{
    return (struct timeline_walk){.thread = thread, .open = NO_NODE, .root = NO_NODE};
}

struct timeline_walk timeline_walk_call(const struct thread *thread, uint32_t call)
{
    return (struct timeline_walk){.thread = thread, .next = call, .open = NO_NODE, .root = call};
}

static bool take_step(struct timeline_walk *walk, struct timeline_step *step, enum step_kind kind,
                      uint32_t index)
{
    const struct event *event = &walk->thread->events.items[index];
    uint64_t at_ns = add_saturating(event->start_ns, kind == STEP_CLOSE ? event->wall_ns : 0);
    /* A record's time means nothing: it is an argument of its call. */
    if (at_ns > walk->now_ns && event->kind != EVENT_RECORD)
        walk->now_ns = at_ns;
    *step = (struct timeline_step){kind, index, walk->depth, event, walk->now_ns};
    return true;
}

bool timeline_next(struct timeline_walk *walk, struct timeline_step *step)
{
    const struct event *events = walk->thread->events.items;
    bool has_more = walk->next < walk->thread->events.count;
    if (walk->depth && (!has_more || events[walk->next].parent != walk->open)) {
        uint32_t call = walk->open;
        walk->open = events[call].parent;
        walk->depth--;
        return take_step(walk, step, STEP_CLOSE, call);
    }
    if (!has_more || (!walk->depth && walk->root != NO_NODE && walk->next != walk->root))
        return false;
    uint32_t index = walk->next++;
    if (events[index].kind != EVENT_CALL)
        return take_step(walk, step, STEP_POINT, index);
    take_step(walk, step, STEP_OPEN, index);
    walk->open = index;
    walk->depth++;
    return true;
}

bool timeline_next_edge(struct timeline_walk *walk, struct timeline_step *step)
{
    while (timeline_next(walk, step))
        if (step->kind != STEP_POINT)
            return true;
    return false;
}

char *track_name(const struct profile *profile, const struct track *track)
{
    if (track->thread->tid == track->tid && track->thread->name)
        return copy_text(profile_text(profile, track->thread->name));
    return thread_label(profile, track->thread, NAME_FULL);
}

uint64_t cpu_clock_read(struct cpu_clock *clock, const struct timeline_step *edge)
{
    if (edge->kind == STEP_OPEN) {
        clock->now_ns += !clock->now_ns; /* Viewers take 0 for no reading. */
        *ARRAY_ADD(clock->starts) = clock->now_ns;
    } else if (clock->starts.count) {
        clock->now_ns = clock->starts.items[--clock->starts.count] + edge->event->cpu_ns;
    }
    return clock->now_ns;
}

char *track_process_name(const struct profile *profile, const struct track *track)
{
    const struct process *process = track->process;
    if (process->pid == track->pid && process->rank < 0 && process->command.count)
        return copy_text(path_base(profile_text(profile, process->command.items[0])));
    return process_label(profile, process, NAME_FULL);
}
