/* Rewrites a profile's trees and timelines to show less. */
#ifndef REPORT_MODEL_FILTER_H
#define REPORT_MODEL_FILTER_H

#include "base/error.h"
#include "report/model/model.h"

typedef ARRAY(const char *) text_list;

enum filter_field {
    FILTER_NAME,
    FILTER_FILE,
    FILTER_MODULE,
    FILTER_FIELDS
};

/* Extended regular expressions. All zeros changes nothing. */
struct filter {
    text_list focus[FILTER_FIELDS]; /* Outermost matches become the roots; the rest goes. */
    text_list hide[FILTER_FIELDS];  /* A match gives its self time and children to its caller. */
    text_list collapse;             /* Modules whose calls of their own functions are hidden. */
    bool fold_recursion;            /* A function that is already on the path joins that node. */
};

bool filter_apply(const struct filter *filter, struct profile *profile, struct error *error);
void filter_free(struct filter *filter);
/* What `fold_recursion` does, for one merged tree of this profile. */
void tree_fold_recursion(const struct profile *profile, struct thread *tree);

/* Sets `matches[symbol]` where the pattern matches. A name matches whole or shortened. */
bool symbols_match(const struct profile *profile, enum filter_field field, const char *pattern,
                   bool *matches, struct error *error);

#endif
