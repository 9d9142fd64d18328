/* From the timeline's items in a live file to the model's events. */
#ifndef REPORT_READ_LIVE_TIMELINE_H
#define REPORT_READ_LIVE_TIMELINE_H

#include "format/timeline.h"
#include "report/read/live/reading.h"

enum entry_flag {
    ENTRY_OPEN = 1,     /* A call that was still on its stack. */
    ENTRY_CAPTURED = 2, /* Part of one of the slowest traces. */
    ENTRY_LEFT_OUT = 4,
    ENTRY_CLAIMED = 8, /* On a track's first entry: it has a thread. */
    ENTRY_OVER = 16    /* Open, but known to have ended. */
};

struct entry {
    struct timeline_item item;
    uint32_t parent; /* The entry of the call around it, or NO_NODE. */
    uint32_t flags;
};

struct read_track {
    uint64_t link;
    struct timeline_track record;
};

/* A node that was not placed with the tree that is being read. */
struct stray_node {
    uint64_t link, parent;
    uint32_t symbol;
    struct datum tag;
    uint32_t owner, node; /* Where it is in the thread with that number. */
};

/* Added to its thread's events once all threads and locks have names. */
struct read_wait {
    uint32_t thread; /* Its place in the process. */
    uint64_t start_ns, end_ns;
    struct live_amount amount;
    struct timeline_wait record;
};

struct timeline_reading {
    struct timeline_process file;
    ARRAY(struct entry) entries;
    ARRAY(struct read_track) tracks;
    struct index track_index; /* By link. */
    ARRAY(struct stray_node) strays;
    struct index stray_index;
    ARRAY(struct read_wait) waits;
    uint32_t threads_filled;
    uint64_t strays_allowed;
    uint64_t cut_ticks; /* Calls up to this length may be missing because of the cap. */
};

void timeline_reading_free(struct timeline_reading *timeline);

static inline uint64_t entry_ticks(const struct entry *entry)
{
    return timeline_kind(&entry->item) == TIMELINE_CALL ? entry->item.head & TIMELINE_PAYLOAD : 0;
}

/* Reads every item of the file. False if it has no timeline. */
bool timeline_gather(struct reading *reading, struct timeline_reading *timeline);
/* NULL if there is none at the link. */
const struct timeline_track *timeline_track_at(const struct timeline_reading *timeline,
                                               uint64_t link);

/* Sorts the entries, merges copies, finds their parents and leaves out those that lost theirs. */
void timeline_arrange(struct timeline_reading *timeline);
/* Leaves out the shortest, until no more than the cap remain. */
void timeline_apply_cap(struct timeline_reading *timeline);

/* Entries of one track. */
struct entry_range {
    uint32_t first, end;
};

struct entry_range timeline_track_entries(const struct timeline_reading *timeline, uint32_t id);
/* Copies a mark's text, whose length is its value. False if some is missing. */
bool timeline_mark_bytes(const struct timeline_reading *timeline, uint32_t index, char *bytes);
/* A mark's value. False if some of its text is missing. */
bool timeline_mark_value(struct profile *profile, const struct timeline_reading *timeline,
                         uint32_t index, struct datum *value);
/*
 * Appends the events to the thread, which is reading->thread or a new one. `idle_ns` is the time
 * off the CPU since the track's last event.
 */
void timeline_add_events(struct reading *reading, struct timeline_reading *timeline,
                         struct entry_range range, struct thread *thread, uint64_t idle_ns);

/* For the TIMELINE_WAIT entry at the index. */
void timeline_note_wait(struct reading *reading, struct timeline_reading *timeline, uint32_t index,
                        uint32_t thread);
void timeline_add_waits(struct reading *reading, const struct timeline_reading *timeline);

#endif
