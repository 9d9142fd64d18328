/* The timeline's part of the live file. docs/format-timeline.md describes it. */
#ifndef FORMAT_TIMELINE_H
#define FORMAT_TIMELINE_H

#include "format/live.h"

#include <stdbool.h>

enum timeline_kind {
    TIMELINE_NONE, /* A slot that is empty, or being written. */
    TIMELINE_CALL,
    TIMELINE_OPEN, /* A call on a track's stack. */
    /* Marks: each has a name, a priority and a typed value. */
    TIMELINE_INSTANT,
    TIMELINE_GAUGE, /* Its name is the key, a NUL and the unit. */
    TIMELINE_FLOW,
    TIMELINE_RECORD,
    TIMELINE_TRACK, /* Its value names the track. In place of a name it has the tid, or 0. */
    TIMELINE_LOST,  /* Its value counts the calls that were evicted from one trace. */
    TIMELINE_TEXT,  /* A piece of the text of the mark before it, whose value is the length. */
    /* A mark at the end of a wait. Its name is the lock's amount, and its bytes a timeline_wait. */
    TIMELINE_WAIT
};

#define TIMELINE_TRACE (1ULL << 60)   /* The outermost call of a trace. */
#define TIMELINE_PARTIAL (1ULL << 61) /* Not timed from its entry to its exit. */
#define TIMELINE_PAYLOAD ((1ULL << 56) - 1)

enum {
    TIMELINE_TEXT_BYTES = 15,
    TIMELINE_CHUNK_ITEMS = 31,
    TIMELINE_PRIORITIES = 112,
    TIMELINE_NODE_UNIT = 64, /* Items name nodes and strings by file offset, in these units. */
    TIMELINE_NAME_UNIT = 8
};

/* Items are stored in no order. Sorting them by track, start and `order` gives pre-order. */
struct timeline_item {
    uint64_t start;
    union {
        struct {
            uint32_t track;
            uint16_t order; /* Orders items with equal starts, as under a coarse clock. */
            uint16_t depth; /* How many calls enclose it. Like `order`, it wraps. */
        };
        uint64_t position; /* The three above as one word. */
    };
    /* For a call: the node in the low half; in the high, the wait >> timeline_wait_shift. */
    uint64_t value;
    /*
     * Written last. Flags, kind and payload. The payload of a call is its length; of an open one,
     * the track's wait before it; of a mark, see timeline_mark_head.
     */
    uint64_t head;
};

struct __attribute__((packed)) timeline_wait {
    uint64_t ticks;
    uint64_t woken_at;
    uint32_t cpu_ticks;
    uint32_t waker_node, waker_tid; /* 0 if no waker was seen. */
};

struct timeline_chunk {
    LIVE_LINK(timeline_chunk) next;  /* Lists every chunk, oldest first. */
    LIVE_LINK(timeline_chunk) chain; /* The shim's own lists. */
    uint64_t resets;                 /* Its items are stale unless live_control agrees. */
    uint32_t count;
    uint32_t holds_trace; /* For --slowest. */
    struct timeline_item items[TIMELINE_CHUNK_ITEMS];
};

/* Reached from live_tree.timeline. The counts outlast the thread or fiber, but not a reset. */
struct timeline_track {
    LIVE_LINK(timeline_item) stack; /* Open calls, each followed by its records and flows. */
    uint32_t stacked;
    uint32_t id;            /* Changes when another thread or fiber takes the track over. */
    uint64_t waited_ticks;  /* All its time off the CPU or switched out, up to its last event. */
    uint64_t calls;         /* Ended calls that were offered to the timeline, kept or not. */
    uint64_t short_calls;   /* Those of them under --min-duration. */
    uint64_t marks;         /* The same for instants and gauge values. */
    uint64_t refused_marks; /* Past the limit of marks for one call, or misused. */
    uint64_t traces;        /* Ended, kept or not. */
    uint64_t resets;
    LIVE_LINK(timeline_track) next;
    LIVE_LINK(live_tree) tree;
    uint64_t tid; /* 0 for a fiber. */
    char name[LIVE_NAME_SIZE];
};

/* Reached from live_process.timeline. */
struct timeline_process {
    uint32_t size, track_size, chunk_head_size, item_size;
    LIVE_LINK(timeline_track) tracks;
    LIVE_LINK(timeline_chunk) chunks;
    LIVE_LINK(live_string) trace_names; /* Each ends in a NUL. */
    uint64_t max_events, slowest;
    uint64_t every_call; /* --timeline; else only traces are kept. */
    uint64_t floor;      /* Items of a lower priority may have been evicted. */
    uint64_t floor_raised_at;
};

static inline uint64_t timeline_head(enum timeline_kind kind, uint64_t payload)
{
    return (uint64_t)kind << 56 | (payload & TIMELINE_PAYLOAD);
}

static inline enum timeline_kind timeline_kind(const struct timeline_item *item)
{
    return (enum timeline_kind)(item->head >> 56 & 15);
}

static inline uint64_t timeline_mark_head(enum timeline_kind kind, uint64_t name, uint32_t type,
                                          unsigned priority)
{
    return timeline_head(kind, (uint64_t)priority << 48 | (uint64_t)type << 40 | name);
}

static inline uint64_t timeline_mark_name(const struct timeline_item *item)
{
    return item->head & ((1ULL << 40) - 1);
}

static inline uint8_t timeline_mark_type(const struct timeline_item *item)
{
    return (uint8_t)(item->head >> 40);
}

static inline uint8_t timeline_mark_priority(const struct timeline_item *item)
{
    return (uint8_t)(item->head >> 48);
}

/*
 * Items of the lowest priority are evicted first. A call's priority rises by two each time its
 * length doubles. `ticks` is at most TIMELINE_PAYLOAD.
 */
static inline unsigned timeline_priority(uint64_t ticks)
{
    unsigned top = 63 - (unsigned)__builtin_clzll(ticks | 2);
    return 2 * top + (unsigned)(ticks >> (top - 1) & 1);
}

/* The shortest length that has the priority. */
static inline uint64_t timeline_priority_ticks(unsigned priority)
{
    return priority <= 2 ? 0 : (2ULL + priority % 2) << (priority / 2 - 1) % 56;
}

/* A wait is stored in 32 bits, so a long call's wait loses its lowest bits. */
static inline unsigned timeline_wait_shift(uint64_t wall)
{
    return wall >> 32 ? 32 - (unsigned)__builtin_clzll(wall) : 0;
}

/* Turns an open call into an ended one. `waited` is the track's wait at `end`. */
static inline struct timeline_item timeline_ended(struct timeline_item call, uint64_t end,
                                                  uint64_t waited)
{
    uint64_t wall = end > call.start ? end - call.start : 0;
    wall = wall < TIMELINE_PAYLOAD ? wall : TIMELINE_PAYLOAD;
    uint64_t wait = (waited - call.head) & TIMELINE_PAYLOAD;
    wait = wait < wall ? wait : wall;
    call.value = (uint32_t)call.value | wait >> timeline_wait_shift(wall) << 32;
    call.head =
        timeline_head(TIMELINE_CALL, wall) | (call.head & (TIMELINE_TRACE | TIMELINE_PARTIAL));
    return call;
}

_Static_assert(sizeof(struct timeline_chunk) == 1024, "a chunk is whole cache lines");

#endif
