/*
 * The sealed form of a profile. docs/format.md describes it.
 *
 * Released files must open for ever, so no field here moves or changes its meaning. New data goes
 * at the end of a record, in a new kind of attribute or amount, or in a new section.
 */
#ifndef FORMAT_SEALED_H
#define FORMAT_SEALED_H

#include "format/file.h"

/* A text is referred to by its place in SEALED_TEXTS + 1, or 0 for none; all else by place. */
enum sealed_section {
    SEALED_PROCESSES = 1,
    SEALED_ATTRIBUTES,
    SEALED_THREADS,
    SEALED_NODES, /* This and the next five hold each thread's records in turn. */
    SEALED_AMOUNTS,
    SEALED_RECORDS,
    SEALED_LINES,
    SEALED_LOCKS,
    SEALED_EVENTS,
    SEALED_SYMBOLS,
    SEALED_TEXTS,      /* Each one's length, as a uint32_t. */
    SEALED_TEXT_BYTES, /* The texts back to back. */
    SEALED_SECTION_END
};

/* Records are written as they are, so padding would put stray bytes in the file. */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"

enum sealed_process_flag {
    SEALED_COMPLETE = 1,
    SEALED_HAS_TIMELINE = 2,
    SEALED_LEAN = 4,
    SEALED_COULD_NOT_GROW = 8,
    SEALED_SAMPLED_ON_TICKS = 16
};

struct sealed_process {
    uint32_t pid;
    int32_t rank;
    uint32_t run, host;
    uint32_t mode, sample;
    uint64_t flags, resets;
    uint64_t started_unix_ns, started_monotonic_ns, duration_ns;
    uint64_t peak_rss_bytes, hook_inside_ps, hook_outside_ps;
    uint32_t ending; /* enum ending_kind */
    int32_t end_code;
    uint64_t user_ns, system_ns, uncovered_ns;
    uint64_t unrecorded_ns; /* The part of duration_ns before a reset, or while stopped. */
};

enum sealed_attribute_kind {
    SEALED_ARGUMENT, /* The key is the next word of the command. */
    SEALED_METRIC,   /* The key names a metric that was recorded. */
    SEALED_WARNING,  /* The key is a sentence. */
    SEALED_METADATA, /* The value is a text. */
    SEALED_DROPPED   /* The value is a count. */
};

struct sealed_attribute {
    uint32_t process, kind, key, reserved;
    uint64_t value;
};

struct sealed_thread {
    uint32_t process, kind, tid, merged, name;
    uint32_t nodes, amounts, records, lines, locks, events; /* How many it has. */
};

/* Nodes and events are numbered from 0 in each thread. */
struct sealed_node {
    uint32_t parent, symbol;
    uint32_t flags, tag_type;
    uint64_t tag_bits;
    uint64_t calls, timed_calls, samples;
    uint64_t self_wall_ns, self_wait_ns, untimed_wall_ns;
    uint64_t min_ns, max_ns, overhead_ns;
};

/* An amount or a record. */
struct sealed_value {
    uint32_t node;
    uint32_t kind; /* Of the amount, or the type of the record's value. */
    uint32_t key, reserved;
    uint64_t value;
};

struct sealed_line {
    uint32_t node, file, line, reserved;
    uint64_t samples, wall_ns, wait_ns;
};

struct sealed_lock {
    uint32_t node, held, name, kind;
    uint64_t address, contentions, wait_ns;
};

/* Packed: a timeline has millions of these. */
struct __attribute__((packed)) sealed_event {
    uint8_t kind, flags, value_type, reserved;
    uint32_t parent, node;
    uint64_t start_ns;
    union {
        struct {
            uint64_t wall_ns, cpu_ns;
        } call;
        struct {
            uint64_t value_bits;
            uint32_t name, unit;
        } point; /* Every other kind. */
    };
};

struct sealed_symbol {
    uint32_t name, mangled, module, file, line, kind;
    uint64_t address;
    uint32_t shown_name; /* 0 if it is the name. */
    uint32_t unused;
};

#pragma GCC diagnostic pop

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "records are written as they are");

static inline uint32_t sealed_record_size(enum sealed_section section)
{
    static const uint32_t sizes[SEALED_SECTION_END] = {
        [SEALED_PROCESSES] = sizeof(struct sealed_process),
        [SEALED_ATTRIBUTES] = sizeof(struct sealed_attribute),
        [SEALED_THREADS] = sizeof(struct sealed_thread),
        [SEALED_NODES] = sizeof(struct sealed_node),
        [SEALED_AMOUNTS] = sizeof(struct sealed_value),
        [SEALED_RECORDS] = sizeof(struct sealed_value),
        [SEALED_LINES] = sizeof(struct sealed_line),
        [SEALED_LOCKS] = sizeof(struct sealed_lock),
        [SEALED_EVENTS] = sizeof(struct sealed_event),
        [SEALED_SYMBOLS] = sizeof(struct sealed_symbol),
        [SEALED_TEXTS] = sizeof(uint32_t),
        [SEALED_TEXT_BYTES] = 1,
    };
    return sizes[section];
}

#endif
