#include "report/output/export/labels.h"

#include "report/model/names.h"

#include <stdlib.h>

uint32_t labels_number(struct labels *labels, const struct node *node)
{
    uint32_t number = thread_child(&labels->distinct, NO_NODE, node->symbol, node_tag(node));
    if (number == labels->texts.count) {
        char *text = node_label(labels->profile, node, NAME_FULL);
        if (!*text) { /* Readers reject or skip a frame with no name. */
            free(text);
            text = copy_text("[unnamed]");
        }
        if (labels->adapt)
            labels->adapt(text);
        *ARRAY_ADD(labels->texts) = text;
    }
    return number;
}

const char *labels_text(struct labels *labels, const struct node *node)
{
    uint32_t number = labels_number(labels, node);
    return labels->texts.items[number];
}

const struct symbol *labels_symbol(const struct labels *labels, uint32_t number)
{
    return &labels->profile->symbols.items[labels->distinct.nodes.items[number].symbol];
}

void labels_free(struct labels *labels)
{
    ARRAY_EACH(text, labels->texts)
        free(*text);
    free(labels->texts.items);
    thread_free(&labels->distinct);
}
