/* Which functions and spans begin a trace. The helper process turns names into addresses. */
#ifndef SHIM_FEATURES_TIMELINE_NAMES_H
#define SHIM_FEATURES_TIMELINE_NAMES_H

#include "shim/file/intern.h"

enum {
    TRACE_BUCKET_BITS = 12
};

/* Only ever grows, so hooks read it without a lock. */
struct trace_names {
    const char *text; /* Each name ends in a NUL. */
    size_t length;
    bool ready; /* The modules that were loaded at first have been searched. */
    /* By trace_bucket: whether a function of any module may be traced at such an address. */
    bool may_be_traced[1 << TRACE_BUCKET_BITS];
    struct traced_function *buckets[1 << TRACE_BUCKET_BITS];
};

/* From a list of options_next. NULL without memory. */
struct trace_names *trace_names_from_list(const char *list);
struct trace_names *trace_names_from_name(const char *name);

/* It takes the loader's lock, so it is not for hooks. False if there is no helper process. */
bool trace_names_search_loaded(struct trace_names *names);
void trace_names_search(struct trace_names *names, const struct live_module *module);
bool trace_names_have_searched(const struct trace_names *names, const struct live_module *module);

bool trace_names_match_slow(const struct trace_names *names, const struct live_node *node);

ALWAYS_INLINE size_t trace_bucket(uint64_t address)
{
    return address * 0x9e3779b97f4a7c15 >> (64 - TRACE_BUCKET_BITS);
}

ALWAYS_INLINE bool trace_names_match(const struct trace_names *names, const struct live_node *node)
{
    if (live_key_kind(node->key) == LIVE_NODE_FUNCTION &&
        likely(!LOAD(names->may_be_traced[trace_bucket(live_key_address(node->key))])))
        return false;
    return trace_names_match_slow(names, node);
}

#endif
