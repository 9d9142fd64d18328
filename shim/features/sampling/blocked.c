#include "shim/features/sampling/blocked.h"

enum {
    BUCKET_COUNT = 4096
};

static struct live_blocked **buckets;
static struct slab slab;

void blocked_start(void)
{
    if (buckets)
        system_unmap((void *)buckets, BUCKET_COUNT * sizeof(void *));
    buckets = (struct live_blocked **)system_map(BUCKET_COUNT * sizeof(void *));
    slab = (struct slab){0};
}

static struct live_blocked *first_of(struct live_tree *tree)
{
    return (struct live_blocked *)LOAD(tree->sampling);
}

static struct live_blocked *find_frame(struct live_tree *tree, struct live_node *below,
                                       struct live_blocked *caller, const struct stack_frame *frame)
{
    struct live_blocked **bucket =
        &buckets[tree_hash(below, frame->key, (uintptr_t)caller) % BUCKET_COUNT];
    for (struct live_blocked *each = *bucket; each; each = each->same_bucket)
        if (each->key == frame->key && each->caller == caller && each->below == below &&
            each->module == frame->module)
            return each;
    struct live_blocked *added = slab_allocate(&slab, sizeof *added, ARENA_NORMAL);
    if (!added)
        return NULL;
    *added = (struct live_blocked){.next = first_of(tree),
                                   .caller = caller,
                                   .below = below,
                                   .key = frame->key,
                                   .tag = frame->tag,
                                   .module = frame->module,
                                   .same_bucket = *bucket};
    PUBLISH(tree->sampling, (uintptr_t)added);
    return *bucket = added;
}

struct live_blocked *blocked_find(struct live_tree *tree, const struct sample_stack *stack)
{
    struct live_blocked *found = NULL;
    for (uint32_t left = stack->count; buckets && left > 0; left--) {
        found = find_frame(tree, stack->below, found, &stack->frames[left - 1]);
        if (!found)
            break;
    }
    return found;
}

static uint64_t resets_so_far(void)
{
    return LOAD(arena->process.control.resets);
}

void blocked_add(struct live_blocked *blocked, uint64_t ticks)
{
    uint64_t resets = resets_so_far();
    if (blocked->resets != resets) {
        blocked->samples = blocked->ticks = 0;
        PUBLISH(blocked->resets, resets);
    }
    blocked->ticks += ticks;
    blocked->samples++;
}

static struct sample_weight take_blocked_weight(struct live_blocked *blocked)
{
    struct sample_weight weight = {
        .samples = blocked->samples, .ticks = blocked->ticks, .wait_ticks = blocked->ticks};
    blocked->samples = blocked->ticks = 0;
    return blocked->resets == resets_so_far() ? weight : (struct sample_weight){0};
}

void blocked_move_into_tree(struct track *track, struct sample_stack *scratch)
{
    for (struct live_blocked *leaf = first_of(track->tree); leaf; leaf = leaf->next) {
        struct sample_weight weight = take_blocked_weight(leaf);
        if (!weight.samples)
            continue;
        scratch->below = leaf->below;
        scratch->in_profiler = false;
        scratch->count = 0;
        for (const struct live_blocked *frame = leaf; frame; frame = frame->caller)
            scratch->frames[scratch->count++] =
                (struct stack_frame){frame->key, frame->tag, frame->module};
        stack_record(scratch, track, weight);
    }
}

void blocked_discard(struct live_tree *tree)
{
    for (struct live_blocked *leaf = first_of(tree); leaf; leaf = leaf->next)
        __atomic_fetch_add(&arena->process.dropped[LIVE_DROPPED_SAMPLES],
                           take_blocked_weight(leaf).samples, __ATOMIC_RELAXED);
}
