/* A profile in memory: what every reader fills and every view reads. Times are nanoseconds. */
#ifndef REPORT_MODEL_MODEL_H
#define REPORT_MODEL_MODEL_H

#include "base/index.h"
#include "base/memory.h"
#include "format/ending.h"
#include "format/files.h"
#include "format/kinds.h"

#include <stdbool.h>

/* Equal texts of one profile have equal ids. Texts are users' raw bytes: escape them on output. */
typedef uint32_t text_id;
#define NO_TEXT 0U
#define NO_NODE UINT32_MAX
#define NO_TIME UINT64_MAX
/* The marker above the calls that adaptive mode counted on no path. */
#define ANY_CALLER_NAME "[any caller]"
/* The marker for the time of OpenMP's workers between regions. */
#define OPENMP_IDLE_NAME "[omp idle]"

/* The numbers of these enums are stored in files. */
enum thread_kind {
    THREAD_KERNEL,
    THREAD_FIBER,
    THREAD_UNCOVERED /* Holds the CPU time that the others lack: see coverage.h. */
};
enum datum_type {
    DATUM_NONE,
    DATUM_SIGNED,
    DATUM_UNSIGNED,
    DATUM_DOUBLE,
    DATUM_STRING,
    DATUM_BYTES
};

/* Where a node's time is spent. Every field before `shown_name` is part of its identity. */
struct symbol {
    text_id name;    /* Demangled, or `module+0xoffset`. */
    text_id mangled; /* NO_TEXT if the same as the name. */
    text_id module;  /* The whole path. */
    text_id file;    /* The whole path. */
    uint32_t line;   /* 0 if unknown. */
    uint32_t kind;
    uint64_t address;  /* In the module's ELF file; keeps two static functions apart. Else 0. */
    uint32_t namesake; /* Keeps functions apart in a diff, which has no lines or addresses. */
    /* What views call it. If it is NO_TEXT, profile_intern_symbol derives it from the name. */
    text_id shown_name;
};

static inline bool symbol_is_code(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_SAMPLED ||
           symbol->kind == SYMBOL_REGION;
}

/* A tag or a record's value. For a string or bytes, `bits` is a text_id. */
struct datum {
    uint64_t bits;
    uint32_t type;
};

enum node_flag {
    NODE_CALLS_INEXACT = 1,    /* `calls` is a lower bound. */
    NODE_ESTIMATED = 2,        /* Its times rest on samples or on a guess. */
    NODE_LOWER_BOUND = 4,      /* Its totals lack calls that went under [deeper] or [overflow]. */
    NODE_ANNOTATED = 8,        /* It set a tag, record or counter, even if that was dropped. */
    NODE_FOLDED = 16,          /* A filter merged recursive calls into it, so its calls overlap. */
    NODE_HEAP_ESTIMATED = 32,  /* The heap was sampled, or frees may have been missed. */
    NODE_HEAP_INCOMPLETE = 64, /* Some of the process's blocks were not tracked. */
    /* `calls` is a lower bound, but the sum over all of the function's nodes is exact. */
    NODE_CALLS_ELSEWHERE = 128,
    NODE_CALLS_SHORT = NODE_CALLS_INEXACT | NODE_CALLS_ELSEWHERE,
    NODE_SELF_ESTIMATED = 256, /* Its total was measured, and samples split it with its callees. */
    NODE_ANY_ESTIMATE = NODE_ESTIMATED | NODE_SELF_ESTIMATED
};

struct node {
    uint32_t parent; /* Always a lower index, or NO_NODE. */
    uint32_t symbol;
    uint64_t tag_bits;
    uint16_t tag_type;
    uint16_t flags;
    uint32_t amounts;     /* Head of a list in thread.amounts: index + 1, or 0. */
    uint32_t records;     /* The same, in thread.records. */
    uint32_t last_record; /* Its tail. */
    uint64_t calls, timed_calls, samples;
    uint64_t self_wall_ns, self_wait_ns; /* CPU time is wall less wait. */
    uint64_t wall_ns, wait_ns;           /* With the children's: set by thread_sum_totals. */
    uint64_t untimed_wall_ns;            /* The part of wall_ns under a span's untimed entries. */
    uint64_t min_ns, max_ns;             /* min_ns is NO_TIME until a call has ended. */
    uint64_t overhead_ns;                /* The hooks' part of self_wall_ns. */
};

enum amount_kind {
    AMOUNT_METRIC,  /* The key is a name in format/metrics.h, or a perf event's. */
    AMOUNT_COUNTER, /* TREEPROF_COUNT, and the count of each TREEPROF_EVENT. */
    AMOUNT_LATENCY, /* Calls in one bucket of format/latency.h; the key is the bucket. */
    AMOUNT_FILE,    /* From here on: format/files.h. The key is the file's name. */
    AMOUNT_KINDS = AMOUNT_FILE + FILE_FIGURES
};

/* A node's own figure, without its children's. Merging adds, and saturates. */
struct amount {
    uint32_t next; /* Index + 1, or 0. */
    uint32_t kind;
    text_id key;
    uint64_t value;
};

struct record {
    uint32_t next; /* Index + 1, or 0. */
    text_id key;
    struct datum value;
};

/* Sampled self time of a node at one source line. */
struct line_cost {
    uint32_t node;
    text_id file;
    uint32_t line;
    uint64_t samples, wall_ns, wait_ns;
};

/* Contention on one lock, seen from a path that waited for it or held it meanwhile. */
struct lock_use {
    uint32_t node;
    uint32_t held; /* 0: the path waited. 1: it held the lock, or woke the waiters. */
    text_id name;  /* The variable, or words in brackets, or NO_TEXT. */
    text_id kind;  /* See lock_kind_word. */
    uint64_t address, contentions, wait_ns;
};

enum event_kind {
    EVENT_CALL,
    EVENT_INSTANT,
    EVENT_GAUGE,
    EVENT_FLOW,
    EVENT_RECORD
};
enum event_flag {
    EVENT_UNFINISHED = 1, /* Still open when the profile ended. */
    EVENT_TRACE = 2,      /* The outermost call of a trace. */
};

/*
 * One item of a timeline. A thread's events are in pre-order: by start, with a call before all
 * that happened inside it. Calls nest.
 */
struct event {
    uint8_t kind, flags;
    uint8_t
        value_type; /* With value_bits: an instant's tag, or a gauge's, flow's or record's value. */
    uint32_t parent; /* The index of the call around it, or NO_NODE. */
    uint32_t node;   /* A call's node, which has its name and tag. */
    text_id name;    /* Of an instant or gauge, or a record's key. */
    text_id unit;    /* Of a gauge. */
    uint64_t value_bits;
    uint64_t start_ns; /* On CLOCK_MONOTONIC, which one machine's processes share. */
    uint64_t wall_ns, cpu_ns;
};

struct thread {
    uint32_t kind;
    uint32_t tid;    /* 0 for a fiber, or for several merged threads. */
    uint32_t merged; /* How many threads or fibers this entry stands for. */
    text_id name;
    ARRAY(struct node) nodes;
    ARRAY(struct amount) amounts;
    ARRAY(struct record) records;
    ARRAY(struct line_cost) lines;
    ARRAY(struct lock_use) locks;
    ARRAY(struct event) events;
    struct index children; /* Private to thread_child. */
};

struct text_pair {
    text_id key, value;
};

struct named_count {
    text_id key;
    uint64_t count;
};

struct process {
    uint32_t pid;
    int32_t rank; /* -1 for none. */
    text_id run, host;
    uint32_t mode, sample;
    bool complete;         /* It reached exit. */
    uint32_t ending;       /* enum ending_kind */
    int32_t end_code;      /* Its exit status or signal, if it has one, or ENDING_NO_CODE. */
    bool running;          /* It was alive when read. Not stored. */
    bool has_timeline;     /* Recorded with --timeline or --trace, even if no event was kept. */
    bool could_not_grow;   /* Its file was held below --max-memory, as by a full disk. */
    bool is_lean;          /* It has hooks from a build with `flags --lean`. */
    bool sampled_on_ticks; /* Its CPU samples may keep step with the scheduler. */
    uint64_t resets;       /* How often it had been reset: two snapshots subtract only if equal. */
    uint64_t started_unix_ns, started_monotonic_ns, duration_ns;
    uint64_t unrecorded_ns;  /* The part of that before a reset, or while stopped. */
    uint64_t peak_rss_bytes; /* 0 if unknown. */
    uint64_t hook_inside_ps, hook_outside_ps; /* A call's cost to the callee and to the caller. */
    uint64_t user_ns, system_ns; /* From the kernel, for the time recorded. Both 0 if unknown. */
    uint64_t uncovered_ns;       /* The part of those that no hook or sample saw. */
    ARRAY(text_id) command;
    ARRAY(text_id) metrics;  /* Keys of the metrics recorded: on a node that lacks one, it is 0. */
    ARRAY(text_id) warnings; /* Whole sentences, such as why a module has no names. */
    ARRAY(struct text_pair) metadata;
    ARRAY(struct named_count) dropped; /* Only counts above 0. See dropped_describe. */
    ARRAY(struct thread) threads;
};

struct text {
    char *bytes; /* Has a NUL after `length`, and never moves. */
    uint32_t length;
};

/* All zeros is an empty profile. */
struct profile {
    ARRAY(struct text) texts;
    ARRAY(struct symbol) symbols;
    ARRAY(struct process) processes;
    struct index text_index, symbol_index;
};

void profile_free(struct profile *profile);

text_id profile_intern_bytes(struct profile *profile, const void *bytes, size_t length);
text_id profile_intern(struct profile *profile, const char *text);   /* NULL gives NO_TEXT. */
const char *profile_text(const struct profile *profile, text_id id); /* NO_TEXT gives "". */
size_t profile_text_length(const struct profile *profile, text_id id);
uint32_t profile_intern_symbol(struct profile *profile, const struct symbol *symbol);

struct process *profile_add_process(struct profile *profile);
void process_free(struct process *process);
void process_add_dropped(struct profile *profile, struct process *process, const char *key,
                         uint64_t count);
void process_add_warning(struct profile *profile, struct process *process, const char *sentence);
void process_add_metric(struct profile *profile, struct process *process, const char *key);
/* False in count mode, and for samples that stand for no time. */
bool process_has_times(const struct process *process);

void thread_free(struct thread *thread);
/* Finds or appends the node. A new one is empty. Addresses of nodes become invalid. */
uint32_t thread_child(struct thread *thread, uint32_t parent, uint32_t symbol, struct datum tag);
void thread_add_amount(struct thread *thread, uint32_t node, enum amount_kind kind, text_id key,
                       uint64_t value);
uint64_t thread_amount(const struct thread *thread, uint32_t node, enum amount_kind kind,
                       text_id key);
void thread_add_record(struct thread *thread, uint32_t node, text_id key, struct datum value);
/* Sets every node's totals from the self times, and frees what thread_child needed. */
void thread_sum_totals(struct thread *thread);

/* Adds the counts, self times, extremes and flags of `from`; not its lists or totals. */
void node_add_figures(struct node *into, const struct node *from);

static inline struct datum node_tag(const struct node *node)
{
    return (struct datum){node->tag_bits, node->tag_type};
}

static inline uint64_t add_saturating(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Rounding may leave a part, such as wait, a little above its whole. */
static inline uint64_t less_or_zero(uint64_t value, uint64_t part)
{
    return value > part ? value - part : 0;
}

#endif
