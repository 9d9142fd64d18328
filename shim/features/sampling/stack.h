/* One sample's stack: the frames inside the innermost instrumented function or span. */
#ifndef SHIM_FEATURES_SAMPLING_STACK_H
#define SHIM_FEATURES_SAMPLING_STACK_H

#include "shim/core/tree.h"
#include "shim/core/unwind/rule.h"

enum {
    STACK_FRAME_LIMIT = 1024
};

struct stack_frame {
    uint64_t key, tag; /* As in format/sampling.h. */
    struct live_module *module;
};

struct sample_stack {
    struct live_node *below; /* The node that the frames hang below. */
    bool in_profiler;        /* The innermost frames were the shim's own, and are left out. */
    uint32_t count;
    /* Innermost first. The last is the instrumented function's own, or marks a truncated stack. */
    struct stack_frame frames[STACK_FRAME_LIMIT + 1];
};

struct stack_origin {
    struct registers registers;
    struct peeker peeker;
    stack_t signal_stack; /* The thread's, if it has one. */
};

void stack_walk(struct sample_stack *stack, const struct track *track, struct stack_origin *origin);

struct sample_weight {
    uint64_t samples;
    union { /* These two pair up as they do in live_node. */
        uint64_t ticks, alloc_bytes;
    };
    union {
        uint64_t wait_ticks, alloc_count;
    };
};

/* These are for the track's owner. At a limit, the node is the deepest that there is room for. */
struct live_node *stack_node(const struct sample_stack *stack, struct track *track, bool *is_whole);
/* The node that got the sample, or NULL if it was missed. */
struct live_node *stack_record(const struct sample_stack *stack, struct track *track,
                               struct sample_weight weight);
void node_add_samples(struct live_node *node, struct sample_weight weight, bool is_overhead);

#endif
