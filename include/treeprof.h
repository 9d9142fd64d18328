#ifndef TREEPROF_H
#define TREEPROF_H

#include <stddef.h>
#include <stdint.h>

/* The interface to the shim. Frozen: the table only ever grows at its end. */

#define TREEPROF_API_VERSION 1

/* What happens to the entries of a sampled span that are not timed. */
enum treeprof_policy {
    TREEPROF_SKIP,
    TREEPROF_SUPPRESS,
    TREEPROF_COUNT_ONLY
};

enum treeprof_type {
    TREEPROF_TYPE_NONE,
    TREEPROF_TYPE_SIGNED,
    TREEPROF_TYPE_UNSIGNED,
    TREEPROF_TYPE_DOUBLE,
    TREEPROF_TYPE_STRING,
    TREEPROF_TYPE_BYTES
};

/* The length of a string that ends at its NUL. */
#define TREEPROF_UNTIL_NUL 0xffffffffU

/* Passed in two registers. `bits` is the number, a double's bits, or the address of the bytes. */
struct treeprof_value {
    uint64_t bits;
    uint32_t type;
    uint32_t length;
};

enum treeprof_site_flag {
    TREEPROF_SITE_SCOPED = 1,  /* Ends with its block. */
    TREEPROF_SITE_FUNCTION = 2 /* Named by __func__. */
};

/* One place in the source, in static storage: its address identifies the span. */
struct treeprof_site {
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t flags;
};

struct treeprof_node;
struct treeprof_trace;
typedef struct treeprof_fiber treeprof_fiber;
typedef int treeprof_visit_callback(const struct treeprof_node *node, void *context);
typedef void treeprof_trace_callback(const struct treeprof_trace *trace, void *context);

/* The members that begin a span return its id for `end`, or 0 if there is nothing to end. */
struct treeprof_table {
    size_t size;
    uint64_t (*begin)(const struct treeprof_site *site);
    uint64_t (*begin_tagged)(const struct treeprof_site *site, struct treeprof_value tag);
    uint64_t (*begin_untimed)(const struct treeprof_site *site, struct treeprof_value tag);
    uint64_t (*begin_suppressed)(void);
    void (*end)(uint64_t id);
    void (*tag)(struct treeprof_value tag);
    void (*record)(const char *key, struct treeprof_value value);
    void (*count)(const char *key, uint64_t delta);
    void (*start)(void);
    void (*stop)(void);
    void (*reset)(void);
    int (*is_running)(void);
    void (*enable_records)(int enabled);
    int (*records_enabled)(void);
    int (*snapshot)(const char *path);
    int (*take)(const char *path);
    int (*visit)(treeprof_visit_callback *callback, void *context);
    void (*metadata)(const char *key, const char *value);
    treeprof_fiber *(*fiber_create)(const char *name);
    void (*fiber_switch)(treeprof_fiber *fiber);
    void (*fiber_destroy)(treeprof_fiber *fiber);
    void (*sample)(void);
    void (*event)(const char *name, struct treeprof_value tag);
    void (*gauge)(const char *key, struct treeprof_value value, const char *unit);
    void (*flow)(uint64_t id);
    int (*on_trace)(const char *name, treeprof_trace_callback *callback, void *context);
};

#endif
