/* Tags, records and counters of treeprof.h. */
#ifndef SHIM_CORE_ANNOTATIONS_H
#define SHIM_CORE_ANNOTATIONS_H

#include "shim/core/thread.h"

enum {
    TAG_LENGTH_LIMIT = 256,
    VALUE_LENGTH_LIMIT = 4096
};

/* Gives a string its length, cut at `limit`, and NULL the text "(null)". */
struct treeprof_value value_measured(struct track *track, struct treeprof_value value,
                                     uint32_t limit);
struct identity tagged_identity(struct track *track, uint64_t key, struct treeprof_value tag);

void annotate_tag(struct treeprof_value tag);
void annotate_record(const char *key, struct treeprof_value value);
void annotate_count(const char *key, uint64_t delta);
void annotate_metadata(const char *key, const char *value);
void annotations_enable(int enabled);
int annotations_enabled(void);

#endif
