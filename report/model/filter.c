#include "report/model/filter.h"

#include "base/text.h"
#include "report/model/combine.h"
#include "report/model/marks.h"
#include "report/model/names.h"

#include <regex.h>
#include <stdlib.h>

enum fate {
    FATE_OUTSIDE, /* Not under any focus. */
    FATE_HIDDEN,
    FATE_SHOWN
};

struct selection {
    struct profile *profile;
    bool *focused, *hidden, *collapsed; /* For each symbol. */
    uint32_t *by_name;                  /* From symbols_by_name, if recursion is folded. */
    bool has_focus;
};

/* One thread on its way to its filtered form. */
struct reshape {
    const struct selection *selection;
    const struct thread *from;
    struct thread tree;
    uint32_t *placed; /* For each old node, the new one that has its self time, or NO_NODE. */
    uint8_t *fates;
    bool *in_library; /* For each old node: its calls into a collapsed module are no entries. */
};

static bool name_matches(const char *whole, const regex_t *regex)
{
    if (regexec(regex, whole, 0, NULL, 0) == 0)
        return true;
    char *name = strpbrk(whole, "(<") ? name_shorten(whole) : NULL;
    bool matches = name && regexec(regex, name, 0, NULL, 0) == 0;
    free(name);
    return matches;
}

static bool symbol_matches(const struct profile *profile, const struct symbol *symbol,
                           enum filter_field field, const regex_t *regex)
{
    const text_id fields[FILTER_FIELDS] = {symbol->name, symbol->file, symbol->module};
    const char *text = profile_text(profile, fields[field]);
    if (field != FILTER_NAME)
        return regexec(regex, text, 0, NULL, 0) == 0;
    return name_matches(text, regex) ||
           (symbol->shown_name != symbol->name &&
            name_matches(profile_text(profile, symbol->shown_name), regex));
}

static bool is_whole_or_shortened(const char *pattern, const char *whole)
{
    char *name = strpbrk(whole, "(<") ? name_shorten(whole) : NULL;
    bool is_same = strcmp(whole, pattern) == 0 || (name && strcmp(name, pattern) == 0);
    free(name);
    return is_same;
}

/* A C++ name pasted from a report may not match itself as a pattern: it has `(`, `*` or `{`. */
static bool match_pasted_name(const struct profile *profile, const char *pattern, bool *matches)
{
    bool found = false;
    for (uint32_t i = 0; strpbrk(pattern, "([{*+|^") && i < profile->symbols.count; i++) {
        const struct symbol *symbol = &profile->symbols.items[i];
        if (is_whole_or_shortened(pattern, profile_text(profile, symbol->name)) ||
            (symbol->shown_name != symbol->name &&
             is_whole_or_shortened(pattern, profile_text(profile, symbol->shown_name))))
            found = matches[i] = true;
    }
    return found;
}

bool symbols_match(const struct profile *profile, enum filter_field field, const char *pattern,
                   bool *matches, struct error *error)
{
    if (field == FILTER_NAME && match_pasted_name(profile, pattern, matches))
        return true;
    regex_t regex;
    int problem = regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB);
    if (problem) {
        char cause[128];
        regerror(problem, &regex, cause, sizeof cause);
        return fail(error, "bad pattern '%s': %s", pattern, cause);
    }
    for (uint32_t i = 0; i < profile->symbols.count; i++)
        matches[i] =
            matches[i] || symbol_matches(profile, &profile->symbols.items[i], field, &regex);
    regfree(&regex);
    return true;
}

/* The functions passed over lose the time below the repeated call, so they become lower bounds. */
static uint32_t fold_into_ancestor(struct thread *tree, uint32_t parent, const struct node *node,
                                   const uint32_t *by_name)
{
    struct node *nodes = tree->nodes.items;
    uint32_t same = parent;
    while (same != NO_NODE &&
           (by_name[nodes[same].symbol] != by_name[node->symbol] ||
            nodes[same].tag_type != node->tag_type || nodes[same].tag_bits != node->tag_bits))
        same = nodes[same].parent;
    for (uint32_t at = parent; same != NO_NODE && at != same; at = nodes[at].parent)
        nodes[at].flags |= NODE_LOWER_BOUND;
    if (same != NO_NODE)
        nodes[same].flags |= NODE_FOLDED;
    return same;
}

static uint32_t show_node(struct reshape *reshape, uint32_t parent, uint32_t index)
{
    const struct selection *selection = reshape->selection;
    const struct node *node = &reshape->from->nodes.items[index];
    uint32_t into = NO_NODE;
    if (selection->by_name)
        into = fold_into_ancestor(&reshape->tree, parent, node, selection->by_name);
    if (into == NO_NODE)
        into = thread_child(&reshape->tree, parent, node->symbol, node_tag(node));
    tree_add_node(&reshape->tree, into, reshape->from, index);
    if ((selection->has_focus || selection->collapsed[node->symbol]) &&
        node->flags & NODE_CALLS_ELSEWHERE)
        reshape->tree.nodes.items[into].flags |= NODE_CALLS_INEXACT; /* The rest may be cut off. */
    return into;
}

/* A hidden root has no caller to take its time. */
static uint32_t hidden_root(struct reshape *reshape)
{
    struct profile *profile = reshape->selection->profile;
    struct symbol marker = {.name = profile_intern(profile, "[hidden]"), .kind = SYMBOL_MARKER};
    return thread_child(&reshape->tree, NO_NODE, profile_intern_symbol(profile, &marker),
                        (struct datum){0});
}

static uint32_t hide_node(struct reshape *reshape, uint32_t parent, uint32_t index)
{
    const struct node *node = &reshape->from->nodes.items[index];
    uint32_t into = parent == NO_NODE ? hidden_root(reshape) : parent;
    uint32_t flags = parent == NO_NODE ? node->flags : flags_inside_total(node->flags);
    struct node cost = {.flags = flags & NODE_ANY_ESTIMATE,
                        .samples = node->samples,
                        .self_wall_ns = node->self_wall_ns,
                        .self_wait_ns = node->self_wait_ns,
                        .overhead_ns = node->overhead_ns,
                        .min_ns = NO_TIME};
    node_add_figures(&reshape->tree.nodes.items[into], &cost);
    for (uint32_t link = node->amounts; link;) {
        const struct amount *amount = &reshape->from->amounts.items[link - 1];
        if (amount->kind != AMOUNT_LATENCY)
            thread_add_amount(&reshape->tree, into, amount->kind, amount->key, amount->value);
        link = amount->next;
    }
    return into;
}

/*
 * Notes whether the node is in a collapsed module, and returns whether its caller is too. Markers
 * and hidden functions stand for neither side. The calls of [any caller] may come from inside.
 */
static bool is_inner_call(struct reshape *reshape, uint32_t index)
{
    const struct selection *selection = reshape->selection;
    const struct node *node = &reshape->from->nodes.items[index];
    const struct symbol *symbol = &selection->profile->symbols.items[node->symbol];
    bool from_inside = node->parent != NO_NODE && reshape->in_library[node->parent];
    if (symbol->kind == SYMBOL_MARKER || selection->hidden[node->symbol])
        reshape->in_library[index] =
            from_inside ||
            (node->parent == NO_NODE &&
             strcmp(profile_text(selection->profile, symbol->name), ANY_CALLER_NAME) == 0);
    else
        reshape->in_library[index] = selection->collapsed[node->symbol];
    return from_inside && selection->collapsed[node->symbol];
}

static void place_nodes(struct reshape *reshape)
{
    const struct selection *selection = reshape->selection;
    uint32_t *anchors = allocate(reshape->from->nodes.count, sizeof *anchors); /* Of children. */
    for (uint32_t i = 0; i < reshape->from->nodes.count; i++) {
        const struct node *node = &reshape->from->nodes.items[i];
        bool is_root = node->parent == NO_NODE;
        bool inside =
            is_root ? !selection->has_focus : reshape->fates[node->parent] != FATE_OUTSIDE;
        anchors[i] = is_root ? NO_NODE : anchors[node->parent];
        if (!inside && !selection->focused[node->symbol]) {
            reshape->placed[i] = NO_NODE;
        } else if (is_inner_call(reshape, i) || selection->hidden[node->symbol]) {
            reshape->fates[i] = FATE_HIDDEN;
            reshape->placed[i] = hide_node(reshape, anchors[i], i);
        } else {
            reshape->fates[i] = FATE_SHOWN;
            reshape->placed[i] = anchors[i] = show_node(reshape, anchors[i], i);
        }
    }
    free(anchors);
}

static bool keeps_event(const struct reshape *reshape, const struct event *event)
{
    if (event->kind == EVENT_CALL)
        return reshape->fates[event->node] == FATE_SHOWN;
    if (event->parent == NO_NODE)
        return !reshape->selection->has_focus;
    enum fate around = reshape->fates[reshape->from->events.items[event->parent].node];
    return event->kind == EVENT_RECORD ? around == FATE_SHOWN : around != FATE_OUTSIDE;
}

static void place_events(struct reshape *reshape)
{
    const struct thread *from = reshape->from;
    uint32_t *anchors = allocate(from->events.count, sizeof *anchors);
    for (uint32_t i = 0; i < from->events.count; i++) {
        struct event event = from->events.items[i];
        anchors[i] = event.parent == NO_NODE ? NO_NODE : anchors[event.parent];
        if (!keeps_event(reshape, &event))
            continue;
        event.parent = anchors[i];
        event.node = event.node < from->nodes.count ? reshape->placed[event.node] : NO_NODE;
        anchors[i] = reshape->tree.events.count;
        *ARRAY_ADD(reshape->tree.events) = event;
    }
    free(anchors);
}

static void filter_thread(const struct selection *selection, struct thread *thread)
{
    struct reshape reshape = {.selection = selection,
                              .from = thread,
                              .tree = {.kind = thread->kind,
                                       .tid = thread->tid,
                                       .merged = thread->merged,
                                       .name = thread->name},
                              .placed = allocate(thread->nodes.count, sizeof(uint32_t)),
                              .fates = allocate(thread->nodes.count, 1),
                              .in_library = allocate(thread->nodes.count, sizeof(bool))};
    place_nodes(&reshape);
    place_events(&reshape);
    tree_add_details(&reshape.tree, thread, reshape.placed);
    free(reshape.placed);
    free(reshape.fates);
    free(reshape.in_library);
    thread_free(thread);
    *thread = reshape.tree;
    thread_sum_totals(thread);
}

static bool match_all(const struct profile *profile, const text_list *patterns, bool *matches,
                      struct error *error)
{
    for (int field = 0; field < FILTER_FIELDS; field++)
        for (uint32_t i = 0; i < patterns[field].count; i++)
            if (!symbols_match(profile, field, patterns[field].items[i], matches, error))
                return false;
    return true;
}

static bool has_pattern(const text_list *patterns)
{
    return patterns[FILTER_NAME].count || patterns[FILTER_FILE].count ||
           patterns[FILTER_MODULE].count;
}

static bool match_modules(const struct profile *profile, const text_list *patterns, bool *matches,
                          struct error *error)
{
    ARRAY_EACH(pattern, *patterns)
        if (!symbols_match(profile, FILTER_MODULE, *pattern, matches, error))
            return false;
    for (uint32_t i = 0; i < profile->symbols.count; i++)
        matches[i] &= profile->symbols.items[i].module != NO_TEXT;
    return true;
}

/* It selects nothing yet. */
static struct selection selection_create(struct profile *profile, bool fold_recursion)
{
    uint32_t count = profile->symbols.count;
    return (struct selection){.profile = profile,
                              .focused = allocate(count, sizeof(bool)),
                              .hidden = allocate(count, sizeof(bool)),
                              .collapsed = allocate(count, sizeof(bool)),
                              .by_name = fold_recursion ? symbols_by_name(profile) : NULL};
}

static void selection_free(struct selection *selection)
{
    free(selection->focused);
    free(selection->hidden);
    free(selection->collapsed);
    free(selection->by_name);
}

bool filter_apply(const struct filter *filter, struct profile *profile, struct error *error)
{
    if (!has_pattern(filter->focus) && !has_pattern(filter->hide) && !filter->collapse.count &&
        !filter->fold_recursion)
        return true;
    struct selection selection = selection_create(profile, filter->fold_recursion);
    selection.has_focus = has_pattern(filter->focus);
    bool matched = match_all(profile, filter->focus, selection.focused, error) &&
                   match_all(profile, filter->hide, selection.hidden, error) &&
                   match_modules(profile, &filter->collapse, selection.collapsed, error);
    for (uint32_t i = 0; matched && i < profile->processes.count; i++)
        ARRAY_EACH(thread, profile->processes.items[i].threads)
            filter_thread(&selection, thread);
    selection_free(&selection);
    return matched;
}

void tree_fold_recursion(const struct profile *profile, struct thread *tree)
{
    /* Only hiding adds to the profile. */
    struct selection selection = selection_create((struct profile *)profile, true);
    filter_thread(&selection, tree);
    selection_free(&selection);
}

void filter_free(struct filter *filter)
{
    for (int field = 0; field < FILTER_FIELDS; field++) {
        free(filter->focus[field].items);
        free(filter->hide[field].items);
    }
    free(filter->collapse.items);
    *filter = (struct filter){0};
}
