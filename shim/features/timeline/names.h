/* Which functions and spans begin a trace. Names become addresses outside the hooks. */
#ifndef SHIM_FEATURES_TIMELINE_NAMES_H
#define SHIM_FEATURES_TIMELINE_NAMES_H

#include "shim/file/intern.h"

enum {
    TRACE_NAME_SIZE = 2048,
    TRACE_BUCKET_BITS = 8
};

struct traced_function {
    struct traced_function *next;
    uint64_t address;
    uint64_t module; /* After dlclose, the address may be another module's. */
};

/* Only ever grows, so hooks read it without a lock. */
struct trace_names {
    const char *text; /* Each name ends in a NUL. */
    size_t length;
    struct traced_function *buckets[1 << TRACE_BUCKET_BITS];
    struct traced_function *searched; /* One entry for each module. */
    bool ready; /* The modules that were loaded at first have been searched. */
};

/* From a list of options_next. NULL without memory. */
struct trace_names *trace_names_from_list(const char *list);
struct trace_names *trace_names_from_name(const char *name);

/* These two use libc: call them muted. False without libtreeprof-reader.so. */
bool trace_names_search_loaded(struct trace_names *names);
bool trace_names_search(struct trace_names *names, const struct live_module *module);
bool trace_names_have_searched(const struct trace_names *names, const struct live_module *module);

bool trace_names_match_slow(const struct trace_names *names, const struct live_node *node);

ALWAYS_INLINE size_t trace_bucket(uint64_t address)
{
    return address * 0x9e3779b97f4a7c15 >> (64 - TRACE_BUCKET_BITS);
}

ALWAYS_INLINE bool trace_names_match(const struct trace_names *names, const struct live_node *node)
{
    if (live_key_kind(node->key) == LIVE_NODE_FUNCTION &&
        likely(!LOAD(names->buckets[trace_bucket(live_key_address(node->key))])))
        return false;
    return trace_names_match_slow(names, node);
}

#endif
