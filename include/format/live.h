/* The file that the shim works in while the program runs. docs/format-live.md describes it. */
#ifndef FORMAT_LIVE_H
#define FORMAT_LIVE_H

#include "format/clock.h"
#include "format/cpu_time.h"
#include "format/dropped.h"
#include "format/file.h"

/* A link is an address in the profiled process, or 0. Less live_process.base, it is an offset. */
#ifdef TREEPROF_SHIM
#define LIVE_LINK(type) struct type *
#else
#define LIVE_LINK(type) uint64_t
#endif

/*
 * Every type has a section that gives its record size. Only the process, and the heads of the lists
 * of trees and notes, have an offset there: all other records are reached by links.
 */
enum live_section {
    LIVE_PROCESS = 1,
    LIVE_TREES,
    LIVE_NOTES,
    LIVE_NODES,
    LIVE_AMOUNTS,
    LIVE_RECORDS,
    LIVE_MODULES,
    LIVE_SITES,
    LIVE_STRINGS,
    LIVE_HOLDERS, /* See format/heap.h. */
    LIVE_SECTION_END
};

/* The bytes follow the record. Never changed once it is linked. */
struct live_string {
    LIVE_LINK(live_string) same_bucket;
    uint32_t hash, length;
};

struct live_module {
    LIVE_LINK(live_module) next;
    LIVE_LINK(live_string) path;
    LIVE_LINK(live_string) build_id;
    LIVE_LINK(live_string) loaded_as; /* The loader's name for it. */
    uint64_t start, end;
    uint64_t bias; /* An address in the process, less this, is an address in the ELF file. */
    uint64_t size, modified_ns;
    uint64_t unloaded;
};

/* In a site's flags: its spans stand for LIVE_MARKER_RETIRED. */
#define LIVE_SITE_RETIRED (1U << 24)

struct live_site {
    LIVE_LINK(live_module) module;
    LIVE_LINK(live_string) name;
    LIVE_LINK(live_string) file;
    uint32_t line, flags;          /* As in struct treeprof_site, and see format/wrapped.h. */
    LIVE_LINK(live_string) metric; /* The part of wait that a wrapped call's wait is, or 0. */
    uint64_t code, caller; /* Of a region: its body, and a call of the runtime, in `module`. */
};

enum live_note_kind {
    LIVE_NOTE_METADATA,
    LIVE_NOTE_WARNING, /* The key is a sentence. */
    LIVE_NOTE_METRIC   /* The key names a metric that is recorded. */
};

enum {
    LIVE_MAX_NOTES = 1 << 14
};

struct live_note {
    LIVE_LINK(live_note) next; /* Newest first. */
    LIVE_LINK(live_string) key;
    LIVE_LINK(live_string) value;
    uint64_t kind;
};

enum live_amount_kind {
    LIVE_AMOUNT_COUNTER,  /* `name`; `detail` caches the literal's address. */
    LIVE_AMOUNT_METRIC,   /* `name`. */
    LIVE_AMOUNT_LATENCY,  /* `detail` is a bucket of format/latency.h. */
    LIVE_AMOUNT_HEAP,     /* Only `holder`, which a merge may take away. */
    LIVE_AMOUNT_FILE = 8, /* From here on: format/files.h. `name` is the file's. */
    LIVE_AMOUNT_LOCK = 16 /* From here on: format/locks.h. `detail` is an address in `module`. */
};

/* A figure of a node that adds up. A reset makes it 0, and readers leave out those that are. */
struct live_amount {
    LIVE_LINK(live_amount) next;
    union {
        uint64_t detail;
        LIVE_LINK(live_holder) holder;
    };
    uint64_t value;
    uint64_t kind;
    LIVE_LINK(live_string) name;
    LIVE_LINK(live_module) module;
};

struct live_record {
    LIVE_LINK(live_record) next;
    LIVE_LINK(live_string) key;
    uint64_t bits; /* For a string or bytes, a link to a live_string. */
    uint64_t type; /* enum treeprof_type */
};

enum live_node_kind {
    LIVE_NODE_FUNCTION, /* The address is the function's. */
    LIVE_NODE_SPAN,     /* The address is the site's. */
    LIVE_NODE_UNTIMED,  /* A sampled span's other entries: their self time is the parent's. */
    LIVE_NODE_SAMPLED,  /* The address is an instruction's. */
    LIVE_NODE_MARKER,   /* The address is an enum live_marker. */
    /*
     * Stands for any retired functions that are inlined at the address, which lies in a call.
     * If that calls an entry hook, the tag is the hook's function, which is not one of them.
     */
    LIVE_NODE_CALL_SITE
};

/* In place of a call site's tag type. */
enum live_call_site {
    LIVE_CALL_IN_PARENT, /* It lies in the stack frame of the parent node. */
    LIVE_CALL_BELOW      /* It lies in a stack frame that has no node of its own. */
};

enum live_marker {
    LIVE_MARKER_ROOT,
    LIVE_MARKER_DEEPER,
    LIVE_MARKER_OVERFLOW,
    LIVE_MARKER_TRUNCATED,
    LIVE_MARKER_RETIRED,    /* Stands for retired callers that could not be found. */
    LIVE_MARKER_ANY_CALLER, /* Its children hold the calls of functions after their retirement. */
    LIVE_MARKER_IDLE        /* An OpenMP worker's time between regions. */
};

/* A key packs an address, a tag type and a kind, so that one compare tells nodes apart. */
enum {
    LIVE_KEY_TAG_SHIFT = 56,
    LIVE_KEY_KIND_SHIFT = 59
};

static inline uint64_t live_key(enum live_node_kind kind, uint64_t address, uint32_t tag_type)
{
    return address | (uint64_t)tag_type << LIVE_KEY_TAG_SHIFT |
           (uint64_t)kind << LIVE_KEY_KIND_SHIFT;
}

static inline uint64_t live_key_address(uint64_t key)
{
    return key & ((1ULL << LIVE_KEY_TAG_SHIFT) - 1);
}

static inline uint32_t live_key_tag_type(uint64_t key)
{
    return key >> LIVE_KEY_TAG_SHIFT & 7;
}

static inline enum live_node_kind live_key_kind(uint64_t key)
{
    return (enum live_node_kind)(key >> LIVE_KEY_KIND_SHIFT & 7);
}

enum live_node_flag {
    LIVE_NODE_FLAT = 1,          /* A child of [deeper] or [overflow], or that marker. */
    LIVE_NODE_LOST_CHILDREN = 2, /* Calls from it went to a flat node. */
    LIVE_NODE_ANNOTATED = 4,
    LIVE_NODE_RETIRED = 8, /* Adaptive mode no longer counts this function, on any path. */
    LIVE_NODE_COUNTED = 16 /* The same, but it goes on counting under LIVE_MARKER_ANY_CALLER. */
};

enum {
    LIVE_RECORDS_PER_NODE = 64
};

struct live_node {
    /* A call touches only this cache line. */
    uint64_t key;
    LIVE_LINK(live_node) parent;
    uint64_t calls;
    union {
        uint64_t self_ticks;
        uint64_t alloc_bytes; /* Of a sampled node, where allocations are sampled. */
    };
    uint64_t min_ticks, max_ticks; /* UINT64_MAX and 0 until a whole call has ended. */
    uint64_t tag;                  /* For a string, a link to a live_string. */
    LIVE_LINK(live_amount) amounts;

    LIVE_LINK(live_node) next; /* In order of creation, so parents come first. */
    union {
        LIVE_LINK(live_module) module;
        LIVE_LINK(live_site) site;
    };
    LIVE_LINK(live_record) records;
    union {
        uint64_t wait_ticks;  /* The part of self_ticks off the CPU. */
        uint64_t alloc_count; /* Goes with alloc_bytes. */
    };
    union {
        uint64_t
            slow_ticks; /* The part of self_ticks that is the shim's, beyond plain timed calls. */
        uint64_t
            hook_samples; /* Of a sampled node in adaptive mode: those that fell into the shim. */
    };
    uint64_t samples;
    union {                               /* The shim's own: readers ignore these. */
        uint64_t calls_taken;             /* If counted: what treeprof_take has copied, plus one. */
        LIVE_LINK(live_node) merged_into; /* Only while its ended thread is being merged. */
    };
    uint32_t depth;
    uint16_t flags, record_count;
};

enum live_tree_state {
    LIVE_TREE_ACTIVE,
    LIVE_TREE_SUSPENDED, /* Switched out since last_ticks. */
    LIVE_TREE_ENDED,
    LIVE_TREE_UNUSED
};

enum {
    LIVE_NAME_SIZE = 64
};

struct live_cpu_reading {
    uint64_t ticks, cpu_ns;
};

/* One thread or fiber. Only its owner writes it. */
struct live_tree {
    /* The time since last_ticks is `current`'s, but not yet in its self_ticks. */
    uint64_t last_ticks;
    LIVE_LINK(live_node) current;
    LIVE_LINK(live_node) root;
    LIVE_LINK(live_tree) next; /* Newest first. */
    uint32_t is_fiber, state;
    uint32_t tid; /* Of the thread that runs it now. */
    uint32_t merged;
    /* What the owner last saw of struct live_control. */
    uint64_t resets_seen, stopped_ticks_seen;
    struct live_cpu_reading anchor; /* The owner's latest. */
    struct live_cpu_reading final;  /* Taken by another thread at exit or for a snapshot. */
    uint64_t handover;              /* Used by treeprof_take. */
    uint64_t timeline;              /* A link: see format/timeline.h. */
    uint64_t sampling;              /* Free for the sampler. */
    uint64_t dropped[LIVE_DROPPED_ROOM];
    char name[LIVE_NAME_SIZE];
    /* When the latest wrapped call began, on the recording clock. */
    uint64_t call_since;
    uint64_t copied_by_child; /* Used by a fork in a signal handler. */
    uint64_t region_end;      /* See format/openmp.h. */
};

/* Written by any thread or process, through format/control.h. */
struct live_control {
    uint64_t epoch;    /* Odd. Each change sends every thread through its slow path once. */
    uint64_t sequence; /* Odd during a write. */
    uint64_t stopped;
    uint64_t stopped_at;    /* In ticks. */
    uint64_t stopped_ticks; /* The length of all stops that are over. */
    uint64_t resets;
    uint64_t reset_at; /* On the recording clock: ticks, less all stops. */
    uint64_t unused;
};

struct live_clock_point {
    uint64_t ticks, monotonic_ns;
};

enum live_process_state {
    LIVE_PROCESS_RUNNING, /* Or killed. */
    LIVE_PROCESS_EXITED,
    LIVE_PROCESS_COPIED /* A snapshot. */
};

enum {
    LIVE_BOOT_ID_SIZE = 40
};

enum {
    LIVE_UNDERCOUNTED_WORDS = 64
};

/* Several addresses share a bit, so a count may be marked as a lower bound although it is exact. */
static inline unsigned live_undercounted_bit(uint64_t address)
{
    return (unsigned)(address * 0x9e3779b97f4a7c15 >> 32) % (LIVE_UNDERCOUNTED_WORDS * 64);
}

struct live_process {
    struct live_control control;
    uint64_t base;
    uint32_t pid, state;
    int32_t rank;
    uint32_t mode, sample; /* As in format/kinds.h. */
    uint32_t clock;
    LIVE_LINK(live_string) host;
    LIVE_LINK(live_string) command; /* Each argument ends in a NUL. */
    uint64_t started_monotonic_ns;
    /* The tick rate is that between `first` and latest[latest_count % 2]. */
    struct live_clock_point first, latest[2];
    uint64_t latest_count;
    uint64_t ended_ticks; /* Once `state` or `ending` is set. */
    uint64_t peak_rss_bytes;
    uint64_t hook_inside_ps, hook_outside_ps;
    /* While an ended thread is merged: once `moving_to` has other calls, ignore `moving_from`. */
    LIVE_LINK(live_node) moving_from;
    LIVE_LINK(live_node) moving_to;
    uint64_t moving_calls;
    uint64_t timeline; /* A link: see format/timeline.h. */
    uint64_t sampling; /* Free for the sampler. */
    uint64_t dropped[LIVE_DROPPED_ROOM];
    char boot_id[LIVE_BOOT_ID_SIZE];
    uint32_t pid_namespace; /* Its inode number, or 0. `pid` and all tids are that namespace's. */
    uint32_t is_locked;     /* The process holds format/writer_lock.h's lock while it runs. */
    uint32_t ending; /* enum ending_kind. After `_exit` or `exec`, `state` stays as it was. */
    int32_t end_code;
    uint64_t could_not_grow; /* For a cause other than its own limits, which a warning gives. */
    /* Bits for functions and span sites that had a call which no node counts. Never cleared. */
    uint64_t undercounted[LIVE_UNDERCOUNTED_WORDS];
    uint64_t heap_peak;
    uint64_t heap_interval;    /* Bytes between samples, or 0 if every block is tracked. */
    uint64_t coarse_cpu_clock; /* It moves in steps of up to 10 ms. */
    struct cpu_account cpu;
    uint64_t sampled_on_ticks; /* Some thread's CPU samples came only on scheduler ticks. */
};

_Static_assert(sizeof(struct live_node) == 128, "a node fills two cache lines");

#endif
