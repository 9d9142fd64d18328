/* What the files that read samples share. */
#ifndef REPORT_READ_LIVE_SAMPLES_H
#define REPORT_READ_LIVE_SAMPLES_H

#include "report/read/live/reading.h"

/* The samples at one instruction on one path. */
struct sample_site {
    uint32_t node;
    uint32_t caller;   /* As in struct placed_node. */
    uint32_t measured; /* The instrumented node whose self time they fell into, or NO_NODE. */
    text_id file;
    uint32_t line;
    uint64_t samples, wall_ns, wait_ns, overhead_ns;
    uint64_t hook_samples; /* Adaptive mode: the part of `samples` that fell into the shim. */
};

/* Of the tree that is being read. */
struct samples {
    ARRAY(struct sample_site) sites;
    struct index functions; /* Instrumented and sampled ones, by parent and name. */
    uint32_t indexed_nodes;
};

/* A frame of a sampled stack, as the file has it. */
struct sampled_frame {
    uint64_t module_link, address, into_function;
    bool is_outermost; /* It holds the instrumented function or span that it hangs below. */
};

struct samples *samples_of(struct reading *reading);

/* Makes nodes for the frame's function and those inlined there. Sets the site's node and line. */
void samples_place_frame(struct reading *reading, uint32_t parent,
                         const struct sampled_frame *frame, struct sample_site *site);

/* Adds the sites at which the tree's thread was seen blocked. */
void samples_read_blocked(struct reading *reading);

/* Gives the sites their share of the measured CPU time, and takes it from the measured nodes. */
void samples_share_measured_time(struct thread *thread, struct samples *samples);

#endif
