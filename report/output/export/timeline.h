/* A profile's timelines as tracks on one time axis, and a walk through a track in time order. */
#ifndef REPORT_OUTPUT_EXPORT_TIMELINE_H
#define REPORT_OUTPUT_EXPORT_TIMELINE_H

#include "report/model/model.h"

/* A thread or fiber that has events. */
struct track {
    const struct process *process;
    const struct thread *thread;
    bool starts_process; /* The tracks of a process are adjacent. */
    uint32_t pid, tid;   /* The real ones where they exist and are unique in the profile. */
    uint64_t to_unix_ns; /* Add it, wrapping, to an event's time. */
    uint64_t to_axis_ns; /* The same, for the time since the first process started. */
};

struct timeline {
    ARRAY(struct track) tracks;
    uint64_t first_ns, last_ns; /* The events' extent on the axis. */
};

bool timeline_was_recorded(const struct profile *profile); /* By any process. */
struct timeline timeline_build(const struct profile *profile);
void timeline_free(struct timeline *timeline);

static inline uint64_t track_time(const struct track *track, uint64_t monotonic_ns)
{
    return monotonic_ns + track->to_axis_ns;
}

static inline struct datum event_value(const struct event *event)
{
    return (struct datum){event->value_bits, event->value_type};
}

/* Names for viewers that add the pid or tid themselves. Free them. */
char *track_process_name(const struct profile *profile, const struct track *track);
char *track_name(const struct profile *profile, const struct track *track);

enum step_kind {
    STEP_OPEN,
    STEP_CLOSE,
    STEP_POINT /* Any event but a call. */
};

struct timeline_step {
    enum step_kind kind;
    uint32_t index, depth;
    const struct event *event;
    uint64_t at_ns; /* Never less than the previous step's. */
};

struct timeline_walk {
    const struct thread *thread;
    uint32_t next, open, depth;
    uint32_t root; /* The call that the walk stays in, or NO_NODE. */
    uint64_t now_ns;
};

struct timeline_walk timeline_walk_thread(const struct thread *thread);
struct timeline_walk timeline_walk_call(const struct thread *thread, uint32_t call);
/* False at the end. Every call that opens also closes. */
bool timeline_next(struct timeline_walk *walk, struct timeline_step *step);
bool timeline_next_edge(struct timeline_walk *walk, struct timeline_step *step); /* Skips points. */

/*
 * Viewers want a reading of the thread's CPU clock at both ends of a call, and a timeline has only
 * their difference: this makes up readings that give it. Release it with free(starts.items).
 */
struct cpu_clock {
    uint64_t now_ns;
    ARRAY(uint64_t) starts;
};

uint64_t cpu_clock_read(struct cpu_clock *clock, const struct timeline_step *edge);

#endif
