#include "shim/core/tree.h"

#include "internal/openmp.h"
#include "shim/core/feature.h"
#include "shim/core/modules.h"
#include "shim/file/output.h"
#include "shim/file/state.h"
#include "shim/os/clock.h"
#include "shim/os/private.h"
#include "shim/os/settings.h"
#include "shim/os/text.h"

enum {
    FIRST_INDEX_SLOTS = 32,
    SPARSE_INDEX_SLOTS = 1 << 15,
    FIRST_FRAMES = 16
};

static bool has_string_tag(uint64_t key)
{
    return live_key_tag_type(key) == TREEPROF_TYPE_STRING;
}

struct identity stored_identity(uint64_t key, uint64_t tag)
{
    if (!has_string_tag(key))
        return (struct identity){.key = key, .tag = tag};
    const struct live_string *string = (const struct live_string *)tag;
    return (struct identity){key, string->hash, string_bytes(string), string->length};
}

static bool has_site(uint64_t key)
{
    return live_key_kind(key) == LIVE_NODE_SPAN || live_key_kind(key) == LIVE_NODE_UNTIMED;
}

static const struct live_module *node_module(const struct live_node *node)
{
    return has_site(node->key) ? node->site->module : node->module;
}

static void index_insert(struct track *track, struct live_node *node)
{
    uint64_t at = tree_hash(node->parent, node->key, stored_identity(node->key, node->tag).tag);
    while (track->index[at & track->index_mask])
        at++;
    track->index[at & track->index_mask] = node;
}

static void index_fill(struct track *track)
{
    track->modules_seen = modules_version();
    for (struct live_node *node = track->tree->root->next; node; node = node->next) {
        const struct live_module *module = node_module(node);
        if (!module || !module->unloaded || track->keeps_unloaded)
            index_insert(track, node);
    }
}

/* A small index is kept sparser: a collision is a mispredicted branch. */
static bool index_make_room(struct track *track, enum arena_use use)
{
    uint64_t slots = track->index_mask + 1;
    if (track->indexed < slots / (slots < SPARSE_INDEX_SLOTS ? 4 : 2))
        return true;
    size_t size = slots * sizeof(void *);
    if (!arena_charge((ptrdiff_t)size, use))
        return use == ARENA_RESERVE && track->indexed < slots - slots / 8;
    struct live_node **larger = private_allocate(size * 2);
    if (!larger)
        return false;
    uint64_t mask = signals_block();
    private_retire(track->index, size);
    track->index = larger;
    track->index_mask = slots * 2 - 1;
    index_fill(track);
    signals_restore(mask);
    return true;
}

static void index_clear(struct track *track)
{
    memset(track->index, 0, (track->index_mask + 1) * sizeof(void *));
}

void tree_forget_unloaded(struct track *track)
{
    uint64_t mask = signals_block();
    index_clear(track);
    index_fill(track);
    for (struct live_node *node = track->tree->root; node; node = node->next)
        for (struct live_amount *amount = node->amounts; amount; amount = amount->next)
            if (amount->kind == LIVE_AMOUNT_COUNTER)
                amount->detail = 0;
    signals_restore(mask);
}

static bool track_prepare(struct track *track)
{
    static uint64_t tracks;
    if (track->frames)
        return true;
    track->index = private_allocate(FIRST_INDEX_SLOTS * sizeof(void *));
    track->index_mask = FIRST_INDEX_SLOTS - 1;
    struct frame *frames = track->index ? private_allocate(FIRST_FRAMES * sizeof *frames) : NULL;
    if (!frames)
        return false;
    frames[0] =
        (struct frame){.key = live_key(LIVE_NODE_MARKER, 0, 0) | FRAME_SPECIAL, .sp = UINTPTR_MAX};
    track->top = track->frames = frames;
    track->last = frames + FIRST_FRAMES - 1;
    /* No two tracks give a span the same id, so an end on the wrong thread matches nothing. */
    track->last_span_id = __atomic_add_fetch(&tracks, 1, __ATOMIC_RELAXED) << 44;
    return true;
}

static void node_init(struct live_node *node, uint64_t key, struct live_node *parent)
{
    node->key = key;
    node->parent = parent;
    node->min_ticks = UINT64_MAX;
    node->depth = parent ? parent->depth + 1 : 0;
}

static struct live_node *append(struct track *track, struct live_node *node)
{
    track->indexed++;
    /* `newest` lags if a signal handler jumped away from here. */
    while (track->newest->next)
        track->newest = track->newest->next;
    PUBLISH(track->newest->next, node);
    track->newest = node;
    index_insert(track, node);
    return node;
}

bool track_create_tree(struct track *track, bool is_fiber)
{
    struct {
        struct live_node root, overflow;
        struct live_tree tree;
    } *fresh = track_prepare(track) ? arena_allocate(sizeof *fresh, ARENA_RESERVE) : NULL;
    if (!fresh)
        return false;
    node_init(&fresh->root, live_key(LIVE_NODE_MARKER, LIVE_MARKER_ROOT, 0), NULL);
    node_init(&fresh->overflow, live_key(LIVE_NODE_MARKER, LIVE_MARKER_OVERFLOW, 0), &fresh->root);
    fresh->overflow.flags = LIVE_NODE_FLAT;
    struct live_tree *tree = &fresh->tree;
    tree->root = tree->current = &fresh->root;
    tree->is_fiber = is_fiber;
    tree->state = LIVE_TREE_UNUSED;

    index_clear(track);
    track->tree = tree;
    track->newest = tree->root;
    track->indexed = track->call_sites = 0;
    track->is_full = false;
    track->slab = (struct slab){0};
    track->generation = process_generation;
    track->modules_seen = modules_version();
    append(track, &fresh->overflow);
    track->frames[0].node = tree->root;
    for (struct frame *frame = track->frames + 1; frame <= track->top; frame++) {
        frame->node = NULL;
        frame_add_flags(frame, FRAME_UNCOUNTED | FRAME_PARTIAL);
        track->lacks_nodes = true;
    }
    arena_push(LIVE_TREES, tree, &tree->next);
    return true;
}

static bool can_read(const void *address)
{
    return system_can_read((const uintptr_t *)((uintptr_t)address & ~(sizeof(uintptr_t) - 1)));
}

/* A span that is still open when its library is unloaded may need a node later, as after a fork. */
static const struct treeprof_site *readable_site(const struct treeprof_site *site)
{
    static const struct treeprof_site unloaded = {"[unloaded span]", "", 0, 0};
    if (!modules_version() || (can_read(site) && can_read(site->name) && can_read(site->file)))
        return site;
    return &unloaded;
}

/* Copies what the site says: its module may be unloaded before the profile is read. */
static struct live_site *record_site(struct track *track, const struct treeprof_site *site,
                                     uint64_t tag, enum arena_use use)
{
    /* Tags make many nodes of one site in a row. */
    if (track->newest && has_site(track->newest->key) && !modules_version() &&
        live_key_address(track->newest->key) == (uintptr_t)site &&
        !(site->flags & LIVE_SITE_BY_CALLER))
        return track->newest->site;
    site = readable_site(site);
    struct slab *slab = use == ARENA_RESERVE ? NULL : &track->slab;
    uintptr_t place = site->flags & LIVE_SITE_BY_CALLER ? tag : (uintptr_t)site;
    struct live_site record = {.name = intern_text(slab, site->name),
                               .file = intern_text(slab, site->file),
                               .line = site->line,
                               .flags = site->flags};
    if (site->flags & LIVE_SITE_REGION) {
        const struct openmp_construct *construct = (const struct openmp_construct *)site;
        place = record.code = construct->code;
        record.caller = construct->caller;
    }
    record.module = module_of(place);
    const struct wrapped_function *wrapped = (const struct wrapped_function *)site;
    if (site->flags & LIVE_SITE_WRAPPED && (wrapped->wait_metric || wrapped->time_metric)) {
        enum metric_id id = wrapped->time_metric ? wrapped->time_metric : wrapped->wait_metric;
        record.metric = intern_text(slab, metric_table[id].name);
        record.flags |= wrapped->time_metric ? LIVE_SITE_WHOLE_TIME : 0;
    }
    struct live_site *stored =
        record.name && record.file ? slab_allocate(&track->slab, sizeof record, use) : NULL;
    if (stored)
        *stored = record;
    return stored;
}

static bool find_place(struct track *track, struct live_node *model, enum arena_use use)
{
    uintptr_t address = live_key_address(model->key);
    if (has_site(model->key)) {
        model->site = record_site(track, (const struct treeprof_site *)address, model->tag, use);
        return model->site;
    }
    if (live_key_kind(model->key) != LIVE_NODE_MARKER)
        model->module = module_of(address);
    return true;
}

static struct live_node *add_like(struct track *track, struct live_node *parent,
                                  const struct live_node *model, enum arena_use use)
{
    struct live_node *node =
        index_make_room(track, use) ? slab_allocate(&track->slab, sizeof *node, use) : NULL;
    if (!node)
        return NULL;
    output_drop_backup();
    node_init(node, model->key, parent);
    node->tag = model->tag;
    node->module = model->module;
    node->flags = model->flags & LIVE_NODE_FLAT;
    return append(track, node);
}

static struct live_node *find_or_add(struct track *track, struct live_node *parent,
                                     struct identity wanted, bool flat)
{
    struct live_node *node = tree_find(track, parent, wanted);
    enum arena_use use = flat ? ARENA_RESERVE : ARENA_NORMAL;
    if (node || (!flat && track->is_full))
        return node;
    struct live_node model = {
        .key = wanted.key, .tag = wanted.tag, .flags = flat ? LIVE_NODE_FLAT : 0};
    bool placed = find_place(track, &model, use);
    /* A library that is loaded again gets its old nodes back. */
    if (track->modules_seen != modules_version()) {
        tree_forget_unloaded(track);
        node = tree_find(track, parent, wanted);
    }
    if (!node && wanted.bytes)
        model.tag = (uintptr_t)intern_bytes(&track->slab, wanted.bytes, wanted.length);
    if (!node && placed && (model.tag || !wanted.bytes))
        node = add_like(track, parent, &model, use);
    track->is_full |= !node;
    return node;
}

struct live_node *tree_child(struct track *track, struct live_node *parent, struct identity wanted)
{
    return find_or_add(track, parent, wanted, false);
}

static bool same_place(const struct live_node *a, const struct live_node *b)
{
    return node_module(a) == node_module(b);
}

struct live_node *tree_child_like(struct track *track, struct live_node *parent,
                                  const struct live_node *model)
{
    uint64_t tag = model->tag ? stored_identity(model->key, model->tag).tag : 0;
    for (uint64_t at = tree_hash(parent, model->key, tag);; at++) {
        struct live_node *node = track->index[at & track->index_mask];
        if (!node)
            return add_like(track, parent, model,
                            model->flags & LIVE_NODE_FLAT ? ARENA_RESERVE : ARENA_NORMAL);
        if (node->parent == parent && node->key == model->key && node->tag == model->tag &&
            same_place(node, model))
            return node;
    }
}

struct live_node *tree_overflow_marker(const struct track *track)
{
    return track->tree->root->next;
}

struct live_node *tree_overflow_like(struct track *track, const struct live_node *model)
{
    struct live_node flat = {
        .key = live_key(live_key_kind(model->key), live_key_address(model->key), 0),
        .module = model->module,
        .flags = LIVE_NODE_FLAT};
    struct live_node *node = tree_child_like(track, tree_overflow_marker(track), &flat);
    return node ? node : tree_overflow_marker(track);
}

static struct live_node *marker_for(struct track *track, struct live_node *parent)
{
    if (parent->flags & LIVE_NODE_FLAT)
        return live_key_kind(parent->key) == LIVE_NODE_MARKER ? parent : parent->parent;
    struct live_node *marker = NULL;
    if (parent->depth >= settings.options.max_depth)
        marker =
            tree_child(track, parent, untagged(live_key(LIVE_NODE_MARKER, LIVE_MARKER_DEEPER, 0)));
    if (marker) {
        marker->flags |= LIVE_NODE_FLAT;
        return marker;
    }
    parent->flags |= LIVE_NODE_LOST_CHILDREN;
    return tree_overflow_marker(track);
}

struct live_node *tree_callee(struct track *track, struct live_node *parent, struct identity wanted)
{
    if (!(parent->flags & LIVE_NODE_FLAT) && parent->depth < settings.options.max_depth) {
        struct live_node *node = tree_child(track, parent, wanted);
        if (node)
            return node;
    }
    struct live_node *marker = marker_for(track, parent);
    uint64_t key = live_key(live_key_kind(wanted.key), live_key_address(wanted.key), 0);
    struct live_node *node = find_or_add(track, marker, untagged(key), true);
    return node ? node : marker;
}

void tree_set_name(struct live_tree *tree, const char *name)
{
    struct builder builder = builder_on(tree->name, sizeof tree->name);
    builder_add(&builder, name);
}
