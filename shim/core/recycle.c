#include "shim/core/recycle.h"

#include "format/control.h"
#include "format/locks.h"
#include "shim/core/dropped.h"
#include "shim/core/feature.h"
#include "shim/file/state.h"
#include "shim/os/private.h"
#include "shim/os/text.h"

enum {
    KEPT_APART = 1000,
    MOST_NAMES = 256
};

#define OTHER_NAMES "[others]"

struct merged {
    struct merged *next;
    struct track track;
};

static struct merged *merged_trees;
static uint32_t lock, ended_count, name_count;

void recycle_start(void)
{
    merged_trees = NULL;
    lock = ended_count = name_count = 0;
}

bool recycle_lock(void)
{
    return lock_within(&lock, 100);
}

void recycle_unlock(void)
{
    unlock(&lock);
}

static struct track *merged_track(const char *name, bool is_fiber)
{
    for (struct merged *merged = merged_trees; merged; merged = merged->next)
        if (merged->track.tree->is_fiber == is_fiber && text_equal(merged->track.tree->name, name))
            return &merged->track;
    bool is_others = text_equal(name, OTHER_NAMES);
    if (name_count >= MOST_NAMES && !is_others)
        return NULL;
    struct merged *merged = private_allocate(sizeof *merged);
    if (!merged || !track_create_tree(&merged->track, is_fiber))
        return NULL;
    merged->track.keeps_unloaded = true;
    tree_set_name(merged->track.tree, name);
    merged->track.tree->state = LIVE_TREE_ENDED;
    merged->next = merged_trees;
    merged_trees = merged;
    name_count++;
    return &merged->track;
}

static void add_lists(struct track *track, struct live_node *into, const struct live_node *from)
{
    for (const struct live_amount *amount = from->amounts; amount; amount = amount->next) {
        struct live_amount like = *amount;
        like.detail = like.kind == LIVE_AMOUNT_COUNTER ? 0 : like.detail;
        if (amount->value && like.kind >= LIVE_AMOUNT_LOCK)
            locks_fit_amount(into, &like);
        struct live_amount *sum = amount->value ? node_amount(track, into, &like) : NULL;
        if (sum && __builtin_add_overflow(sum->value, amount->value, &sum->value))
            sum->value = UINT64_MAX;
        tree_drop(track->tree, LIVE_DROPPED_ANNOTATIONS, amount->value && !sum);
    }
    const struct live_record *record = from->records;
    for (unsigned i = 0; i < from->record_count; i++, record = record->next)
        tree_drop(track->tree, LIVE_DROPPED_RECORDS, !node_add_record(track, into, record));
}

/* The moving_ fields let a reader count the calls once, even if the process is killed halfway. */
static void move_figures(struct track *track, struct live_node *into, struct live_node *from)
{
    struct live_process *process = &arena->process;
    process->moving_to = into;
    process->moving_calls = into->calls;
    PUBLISH(process->moving_from, from);
    PUBLISH(into->calls, into->calls + from->calls);
    into->self_ticks += from->self_ticks;
    into->wait_ticks += from->wait_ticks;
    into->slow_ticks += from->slow_ticks;
    into->samples += from->samples;
    into->flags |= from->flags & ~LIVE_NODE_FLAT;
    into->min_ticks = from->min_ticks < into->min_ticks ? from->min_ticks : into->min_ticks;
    into->max_ticks = from->max_ticks > into->max_ticks ? from->max_ticks : into->max_ticks;
    add_lists(track, into, from);
    FEATURES(node_merged, track, into, from);
    node_clear(from);
    PUBLISH(process->moving_from, NULL);
}

static struct live_node *counterpart(struct track *track, const struct live_node *node)
{
    if (!node->parent)
        return track->tree->root;
    struct live_node *parent = node->parent->merged_into;
    bool parent_overflowed =
        parent->flags & LIVE_NODE_FLAT && !(node->parent->flags & LIVE_NODE_FLAT);
    struct live_node *found = parent_overflowed ? NULL : tree_child_like(track, parent, node);
    if (found)
        return found;
    parent->flags |= LIVE_NODE_LOST_CHILDREN;
    tree_drop(track->tree, LIVE_DROPPED_OVERFLOW_CALLS, node->calls);
    found = tree_overflow_like(track, node);
    if (found == tree_overflow_marker(track))
        dropped_note_callee(live_key_address(node->key));
    return found;
}

static void apply_reset(struct live_tree *tree)
{
    uint64_t resets = LOAD(arena->process.control.resets);
    if (tree->resets_seen != resets) {
        tree_clear(tree);
        tree->merged = 0;
        PUBLISH(tree->resets_seen, resets);
    }
}

static void merge(struct track *into, struct live_tree *from)
{
    apply_reset(into->tree);
    apply_reset(from);
    for (struct live_node *node = from->root; node; node = node->next) {
        node->merged_into = counterpart(into, node);
        move_figures(into, node->merged_into, node);
    }
    for (struct live_node *node = from->root; node; node = node->next)
        node->merged_into = NULL; /* It shares its place with a count, and the tree is reused. */
    for (int what = 0; what < LIVE_DROPPED_ROOM; what++)
        into->tree->dropped[what] += __atomic_exchange_n(&from->dropped[what], 0, __ATOMIC_RELAXED);
    into->tree->merged += from->merged;
    PUBLISH(from->state, LIVE_TREE_UNUSED);
}

/* A tree made at the memory limit is merged at once, to leave the reserve for counting calls. */
static bool has_no_paths(const struct track *track)
{
    for (const struct live_node *node = track->tree->root->next; node; node = node->next)
        if (!(node->flags & LIVE_NODE_FLAT))
            return false;
    return track->is_full;
}

void recycle_track(struct track *track)
{
    struct live_tree *tree = track->tree;
    track->top = track->frames;
    track->suppressed = 0;
    track->unstacked = 0;
    if (!tree || track->generation != process_generation)
        return;
    tree->state = LIVE_TREE_ENDED;
    struct track *into = NULL;
    if (++ended_count > KEPT_APART || has_no_paths(track)) {
        into = merged_track(tree->name, tree->is_fiber);
        into = into ? into : merged_track(OTHER_NAMES, tree->is_fiber);
    }
    if (into)
        merge(into, tree);
    else
        track->generation = 0; /* The tree stays in the profile, and the track needs another. */
}

bool recycle_start_tree(struct track *track, const char *fiber_name, uint64_t now)
{
    if (track->generation != process_generation && !track_create_tree(track, fiber_name))
        return false;
    struct live_tree *tree = track->tree;
    struct live_control control;
    control_read(&arena->process.control, &control, system_sleep);
    tree_set_name(tree, fiber_name);
    tree->current = track->frames[0].node = tree->root;
    tree->last_ticks = now;
    tree->resets_seen = control.resets;
    tree->stopped_ticks_seen = now - control_recording_time(&control, now);
    tree->merged = 1;
    tree->final.ticks = 0;
    PUBLISH(tree->state, LIVE_TREE_ACTIVE);
    FEATURES(tree_started, track);
    return true;
}
