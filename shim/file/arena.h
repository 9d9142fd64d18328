/* Memory in the profile file's mapping. Lock-free, zeroed, and never freed. */
#ifndef SHIM_FILE_ARENA_H
#define SHIM_FILE_ARENA_H

#include "format/live.h"

#include <stdbool.h>
#include <stddef.h>

/* The start of the file. */
struct arena_head {
    struct file_header header;
    struct file_section sections[LIVE_SECTION_END - 1];
    _Alignas(64) struct live_process process;
};

enum arena_use {
    ARENA_NORMAL,  /* Counts against --max-memory. */
    ARENA_RESERVE, /* May use what is kept back for flat nodes, modules and warnings. */
    ARENA_TIMELINE /* Has a cap of its own: see feature.file_bytes. */
};

/* A piece of the file for one thread to allocate from, so that threads don't share cache lines. */
struct slab {
    char *next, *end;
    size_t grown;
};

extern struct arena_head *arena;

/* Maps a new, empty file. 0, or a negative errno. */
long arena_open(int fd, uint64_t memory_limit, uint64_t timeline_bytes);
/* Gives back what is beyond the profile's share of a lowered RLIMIT_AS. */
void arena_fit_address_space(void);
/* Before the limit is changed: sets aside what arena_make_private would need beyond it. */
void arena_expect_address_limit(void);
/* In a forked child: gives up the parent's file, though its strings stay readable. */
void arena_abandon(void);
/*
 * The same for a child that must go on writing: it gets a copy, at the same address, that can't
 * grow. `copied` is a word of the file. It changes as the copy proceeds, and ends as this value.
 */
#define ARENA_ALL_COPIED UINT64_MAX
void arena_make_private(uint64_t *copied);
/* Aligned to 64, or NULL at the limit or on a full disk. */
void *arena_allocate(size_t size, enum arena_use use);
/* Aligned to 64 if the size is a multiple of that, else to 8. */
void *slab_allocate(struct slab *slab, size_t size, enum arena_use use);
/* Counts private memory against the limit. A negative size gives it back. */
bool arena_charge(ptrdiff_t size, enum arena_use use);
/* For a file that will grow fast: switches read-ahead on, and takes the first page faults now. */
void arena_expect_growth(uint64_t bytes);
/* True if under this many eighths of --max-memory are used. */
bool arena_used_less_than(unsigned eighths);
/* Links a record, whose link to the next is at `next`, into the list of trees or notes. */
void arena_push(enum live_section section, void *record, void *next);
void *arena_first(enum live_section section);

#endif
