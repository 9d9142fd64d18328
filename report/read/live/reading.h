/* The state of one read of a live file, shared by the files of this folder. */
#ifndef REPORT_READ_LIVE_READING_H
#define REPORT_READ_LIVE_READING_H

#include "format/live.h"
#include "format/metrics.h"
#include "report/read/live/live.h"
#include "report/read/live/process.h"

/* A node of the file, and where it went in the model. */
struct placed_node {
    uint64_t link;
    uint64_t inner_ns; /* Of an untimed entry: the time of the timed calls inside it. */
    uint32_t node;     /* NO_NODE for the root. */
    uint32_t charged;  /* Takes its self time: for an untimed span, an ancestor. */
    uint32_t caller;   /* As `node`, but never one that only samples show. */
    uint32_t untimed;  /* The nearest untimed entry around it, as an index of these, plus one. */
    uint8_t kind;      /* enum live_node_kind */
    bool is_any_caller;
};

struct read_module {
    struct symbol_module *symbols; /* NULL for an address outside any module. */
    text_id path;
    uint64_t bias;
};

struct cache_entry {
    uint64_t link, detail, value;
};

struct reading {
    const unsigned char *bytes;
    uint64_t size, mapped;
    /* If the program runs: copies of the records that change, at their offsets, and zeros. */
    unsigned char *frozen;
    struct live_clock_point frozen_at;
    uint64_t budget; /* Bytes that may still be read: a damaged file's cycles run out of them. */
    uint32_t record_sizes[LIVE_SECTION_END];
    uint64_t first_tree, first_note;
    struct live_process live;
    struct live_writer writer;
    uint64_t end_ticks;
    struct live_clock_point latest;
    const struct live_ending *ending;
    struct symbolizer *symbolizer;
    struct error *error;
    bool failed;

    struct profile *profile;
    struct process *process;
    ARRAY(struct cache_entry) cache; /* See link_cache.h. */
    struct index cache_index;
    ARRAY(struct read_module) modules;
    struct retired *retired; /* NULL outside adaptive mode. */

    /* Of the tree that is being read. */
    struct live_tree tree;
    bool tree_was_reset;        /* Its thread has yet to apply a reset, so its figures are stale. */
    uint64_t remainder_wait_ns; /* Since its last event. */
    struct thread *thread;
    ARRAY(struct placed_node) placed;
    struct index placed_index;
    void *samples, *timeline; /* Private to samples*.c and timeline*.c. */
};

/* Needs `bytes`, `size`, `profile`, `symbolizer` and `error`. Adds an empty process. */
bool reading_open(struct reading *reading);
/* After a successful open. Takes the process away again if the reading failed. */
void reading_close(struct reading *reading);

/* Marks the file as damaged, and returns false. */
bool reading_damaged(struct reading *reading, const char *what);
/* The bytes at a link, within the budget; else NULL, and the file is damaged. They may change. */
const void *reading_bytes(struct reading *reading, uint64_t link, uint64_t size);
void reading_renew_budget(struct reading *reading);
/* Copies a record of `stored` bytes, frozen if it was, cut or padded with zeros to `size`. */
bool reading_sized_record(struct reading *reading, uint64_t link, size_t stored, void *record,
                          size_t size);
/* The same for a record whose size the section table gives. */
bool reading_record(struct reading *reading, enum live_section type, uint64_t link, void *record,
                    size_t size);
text_id reading_text(struct reading *reading, uint64_t string_link);
struct datum reading_datum(struct reading *reading, uint64_t type, uint64_t bits);
void reading_add_metric(struct reading *reading, uint32_t node, enum metric_id id, uint64_t value);

uint64_t reading_ns(const struct reading *reading, uint64_t ticks); /* Of a length of time. */
uint64_t reading_monotonic_ns(const struct reading *reading, uint64_t ticks);
/* From a time on the recording clock, or a later reset, to the end of the profile. */
uint64_t reading_recorded_ns_since(const struct reading *reading, uint64_t since);

struct read_module reading_module(struct reading *reading, uint64_t module_link);
/* The symbol of a place in a module. Without a place or a name it is `module+0xaddress`. */
uint32_t reading_symbol(struct reading *reading, const struct read_module *module, uint64_t address,
                        const struct source_place *place, enum symbol_kind kind);
/* Of a function, span or marker. */
uint32_t reading_node_symbol(struct reading *reading, const struct live_node *node);
/* A wrapped call's calling line is a tag too. */
struct datum reading_node_tag(struct reading *reading, const struct live_node *node);
uint32_t reading_marker(struct reading *reading, enum live_marker marker);
/* NULL if the tree has no such node. */
const struct placed_node *reading_placed(const struct reading *reading, uint64_t node_link);

/* Places a LIVE_NODE_SAMPLED node, with its figures, which are zero if the tree was reset. */
void samples_place(struct reading *reading, const struct placed_node *parent,
                   const struct live_node *node, struct placed_node *placed);
/* The model's node for the children of a LIVE_NODE_CALL_SITE node. */
uint32_t samples_place_call_site(struct reading *reading, uint32_t parent,
                                 const struct live_node *node);
/* After all nodes of a tree, before totals are summed and empty nodes removed. */
void samples_finish_tree(struct reading *reading);
/* The kind, name and address of the lock that an amount is about. */
struct lock_use locks_identify(struct reading *reading, const struct live_amount *amount);
void locks_read_amount(struct reading *reading, uint32_t node, const struct live_amount *amount);
/* After a node's times and amounts. If it is a wrapped call, says which part of wait it is. */
void wrapped_add_wait(struct reading *reading, uint32_t index, uint64_t link,
                      const struct live_node *node);
/* The caller of a sampled `operator new` and its like; else the node itself. */
uint32_t heap_allocating_node(const struct reading *reading, uint32_t node);
void heap_read_holder(struct reading *reading, uint32_t node, uint64_t link);
void heap_finish_process(struct reading *reading);
void timeline_read_tree(struct reading *reading);
/* After all trees, also after a failure. */
void samples_finish_process(struct reading *reading);
void timeline_finish_process(struct reading *reading);
/* After all trees. Names the locks that are no variables. */
void locks_finish_process(struct reading *reading);

#endif
