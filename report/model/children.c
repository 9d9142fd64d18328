#include "report/model/children.h"

#include <stdlib.h>

static int by_total(const void *left, const void *right, void *context)
{
    const uint64_t *totals = context;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    if (totals[a] != totals[b])
        return totals[a] > totals[b] ? -1 : 1;
    return a < b ? -1 : 1;
}

void sort_by_value(uint32_t *items, uint32_t count, const uint64_t *values)
{
    if (count > 1)
        qsort_r(items, count, sizeof *items, by_total, (void *)values);
}

struct children children_build(const struct thread *thread, const uint64_t *totals)
{
    /* A node's slot is its index + 1, which wraps NO_NODE to slot 0. */
    size_t slots = (size_t)thread->nodes.count + 1;
    struct children children = {allocate(slots + 1, sizeof(uint32_t)),
                                allocate(thread->nodes.count, sizeof(uint32_t))};
    ARRAY_EACH(node, thread->nodes)
        children.starts[node->parent + 1]++;
    for (size_t slot = 1; slot <= slots; slot++)
        children.starts[slot] += children.starts[slot - 1];
    for (uint32_t i = thread->nodes.count; i-- > 0;)
        children.nodes[--children.starts[thread->nodes.items[i].parent + 1]] = i;
    for (size_t slot = 0; totals && slot < slots; slot++)
        sort_by_value(children.nodes + children.starts[slot],
                      children.starts[slot + 1] - children.starts[slot], totals);
    return children;
}

void children_free(struct children *children)
{
    free(children->starts);
    free(children->nodes);
    *children = (struct children){0};
}

struct walk_level {
    uint32_t node, next;
};

void children_walk(const struct children *children, const struct tree_visitor *visitor)
{
    ARRAY(struct walk_level) path = {0};
    ARRAY_ADD(path)->node = NO_NODE;
    while (path.count) {
        struct walk_level *level = &path.items[path.count - 1];
        uint32_t count;
        const uint32_t *nodes = children_of(children, level->node, &count);
        if (level->next < count) {
            uint32_t node = nodes[level->next++];
            if (visitor->enter(visitor->context, node, path.count - 1))
                ARRAY_ADD(path)->node = node;
        } else if (--path.count && visitor->leave) {
            visitor->leave(visitor->context, level->node);
        }
    }
    free(path.items);
}
