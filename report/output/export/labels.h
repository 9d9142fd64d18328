/* Numbers the distinct pairs of symbol and tag, from 0, and names each once. */
#ifndef REPORT_OUTPUT_EXPORT_LABELS_H
#define REPORT_OUTPUT_EXPORT_LABELS_H

#include "report/model/model.h"

/* Start with `struct labels labels = {.profile = profile}`. */
struct labels {
    const struct profile *profile;
    void (*adapt)(char *text); /* Unless NULL, may change each text in place. */
    ARRAY(char *) texts;
    struct thread distinct; /* A root for each label, with its symbol and tag. */
};

uint32_t labels_number(struct labels *labels, const struct node *node);
const char *labels_text(struct labels *labels, const struct node *node);
const struct symbol *labels_symbol(const struct labels *labels, uint32_t number);
void labels_free(struct labels *labels);

#endif
