/* The longest waits for locks and conditions, with the paths that waited and that ended them. */
#include "report/model/locks.h"
#include "base/text.h"
#include "report/output/text/summary/parts.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    USUAL_LOCKS = 20,
    USUAL_PATHS = 5
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef ARRAY(struct lock_use) use_list;

struct lock {
    struct lock_use *uses;
    uint32_t count;
    uint64_t wait_ns, contentions; /* Of those that waited. */
    uint64_t held_ns;              /* Charged to those that ended the waits. */
};

typedef ARRAY(struct lock) lock_list;

bool check_locks(struct view *view, struct error *error)
{
    bool recorded = view->recorded[METRIC_LOCK_WAIT_NS] != NULL;
    ARRAY_EACH(process, view->profile->processes)
        ARRAY_EACH(thread, process->threads)
            recorded |= thread->locks.count > 0;
    return recorded ||
           fail(error, "this profile has no locks; record them with: treeprof run --with locks");
}

static int compare_locks(const struct lock_use *a, const struct lock_use *b)
{
    if (a->name != b->name)
        return ORDER(a->name, b->name);
    return a->kind != b->kind ? ORDER(a->kind, b->kind) : ORDER(a->address, b->address);
}

static int by_lock_and_path(const void *left, const void *right)
{
    const struct lock_use *a = left;
    const struct lock_use *b = right;
    if (compare_locks(a, b))
        return compare_locks(a, b);
    return a->held != b->held ? ORDER(a->held, b->held) : ORDER(a->node, b->node);
}

static int waiters_then_longest(const void *left, const void *right)
{
    const struct lock_use *a = left;
    const struct lock_use *b = right;
    return a->held != b->held ? ORDER(a->held, b->held) : ORDER(b->wait_ns, a->wait_ns);
}

static int longest_first(const void *left, const void *right)
{
    return ORDER(((const struct lock *)right)->wait_ns, ((const struct lock *)left)->wait_ns);
}

/*
 * One entry for each lock, role and path. Between processes, a variable's address varies. Locks
 * that are named after the same function, in brackets, count as one.
 */
static use_list sum_uses(const struct view *view, struct thread *tree)
{
    ARRAY_EACH(use, tree->locks)
        if (use->name != NO_TEXT &&
            (view->profile->processes.count > 1 || *profile_text(view->profile, use->name) == '['))
            use->address = 0;
    qsort(tree->locks.items, tree->locks.count, sizeof *tree->locks.items, by_lock_and_path);
    use_list sums = {0};
    ARRAY_EACH(use, tree->locks) {
        struct lock_use *last = sums.count ? &sums.items[sums.count - 1] : NULL;
        if (last && by_lock_and_path(last, use) == 0) {
            last->wait_ns = add_saturating(last->wait_ns, use->wait_ns);
            last->contentions = add_saturating(last->contentions, use->contentions);
        } else {
            *ARRAY_ADD(sums) = *use;
        }
    }
    return sums;
}

static lock_list group_uses(const struct view *view, const use_list *uses, bool idle)
{
    lock_list locks = {0};
    ARRAY_EACH(use, *uses) {
        if (lock_use_is_idle(view->profile, use) != idle)
            continue;
        if (!locks.count || compare_locks(use - 1, use))
            ARRAY_ADD(locks)->uses = use;
        struct lock *lock = &locks.items[locks.count - 1];
        lock->count++;
        lock->wait_ns = add_saturating(lock->wait_ns, use->held ? 0 : use->wait_ns);
        lock->held_ns = add_saturating(lock->held_ns, use->held ? use->wait_ns : 0);
        lock->contentions = add_saturating(lock->contentions, use->held ? 0 : use->contentions);
    }
    if (locks.count)
        qsort(locks.items, locks.count, sizeof *locks.items, longest_first);
    return locks;
}

/* Fills the row, and frees `label`. */
static void add_cells(struct table *table, bool idle, uint64_t wait_ns, struct figure share,
                      uint64_t contentions, char *label)
{
    char *printable = text_printable(label, strlen(label));
    table_cell(table, "%", COLUMN_FIGURE, NEED_ALWAYS, share.text);
    table_cell(table, "wait", COLUMN_FIGURE, NEED_ALWAYS, figure_time(wait_ns).text);
    table_cell(table, idle ? "waits" : "contentions", COLUMN_FIGURE, NEED_USUAL,
               figure_count(contentions).text);
    table_cell(table, idle ? "condition, join or barrier" : "lock", COLUMN_NAME, NEED_ALWAYS,
               printable);
    free(printable);
    free(label);
}

static char *lock_label(const struct profile *profile, const struct lock_use *use)
{
    if (use->name == NO_TEXT)
        return format_text("%s at 0x%" PRIx64, profile_text(profile, use->kind), use->address);
    return format_text("%s (%s)", profile_text(profile, use->name),
                       profile_text(profile, use->kind));
}

/* Holders are also charged the waiters' time on a CPU or in its queue, but share only the wait. */
static struct figure share_of(const struct lock *lock, const struct lock_use *use, uint64_t whole)
{
    uint64_t ns = use->wait_ns;
    if (use->held && lock->held_ns > lock->wait_ns)
        ns = (uint64_t)((__uint128_t)ns * lock->wait_ns / lock->held_ns);
    return figure_percent(ns, whole);
}

static void add_lock(const struct view *view, struct table *table, const struct thread *tree,
                     struct lock *lock, uint64_t whole)
{
    bool idle = lock_use_is_idle(view->profile, lock->uses);
    const char *ended_by = idle ? "woken by" : "held by";
    table_row(table, 0, view_colour(view, lock->wait_ns, whole));
    add_cells(table, idle, lock->wait_ns, figure_percent(lock->wait_ns, whole), lock->contentions,
              lock_label(view->profile, lock->uses));
    qsort(lock->uses, lock->count, sizeof *lock->uses, waiters_then_longest);
    uint32_t limit = view->options->limit ? USUAL_PATHS : 0;
    uint32_t seen[2] = {0};
    uint32_t left_out = 0;
    for (const struct lock_use *use = lock->uses; use < lock->uses + lock->count; use++) {
        if (!view_within(seen[use->held != 0]++, limit)) {
            left_out++;
            continue;
        }
        char *path = view_path(view, tree, use->node);
        table_row(table, 1, NULL);
        add_cells(table, idle, use->wait_ns, share_of(lock, use, whole), use->contentions,
                  format_text("%s %s", use->held ? ended_by : "waited in", path));
        table_link_path(table, tree, use->node);
        free(path);
    }
    if (left_out)
        table_remark(table, 1,
                     format_text("and %u more path%s (--limit 0)", left_out, plural(left_out)));
}

static void print_locks(struct view *view, const struct thread *tree, lock_list locks)
{
    uint64_t whole = 0;
    ARRAY_EACH(lock, locks)
        whole = add_saturating(whole, lock->wait_ns);
    uint32_t limit = view->options->limit == NO_LIMIT ? USUAL_LOCKS : view->options->limit;
    struct table table = {0};
    uint32_t shown = 0;
    for (; shown < locks.count && view_within(shown, limit); shown++)
        add_lock(view, &table, tree, &locks.items[shown], whole);
    if (shown < locks.count)
        table_remark(&table, 0, format_text("and %u more (--limit 0)", locks.count - shown));
    view_print_table(view, &table);
}

/* Two tables, or idle threads would hide the contention. */
void view_locks(struct view *view, struct thread *tree)
{
    use_list uses = tree->locks.count ? sum_uses(view, tree) : (use_list){0};
    lock_list locks = group_uses(view, &uses, false), idle = group_uses(view, &uses, true);
    if (locks.count)
        print_locks(view, tree, locks);
    else
        view_print(view, "No lock was contended.");
    if (idle.count) {
        fputc('\n', view->out);
        print_locks(view, tree, idle);
    }
    free(locks.items);
    free(idle.items);
    free(uses.items);
}

/* ` waited in f`, for the role's longest path; empty if it has none. Free it. */
static char *describe_role(const struct summary *summary, const struct lock *lock, bool held,
                           const char *words)
{
    for (const struct lock_use *use = lock->uses; use < lock->uses + lock->count; use++) {
        if ((use->held != 0) != held)
            continue;
        char *name = summary_caller(summary, use->node);
        char *text = format_text("%s %s", words, name);
        free(name);
        return text;
    }
    return copy_text("");
}

static void summarise_worst(struct summary *summary, const lock_list *locks)
{
    uint64_t whole = 0;
    ARRAY_EACH(lock, *locks)
        whole = add_saturating(whole, lock->wait_ns);
    struct lock *worst = locks->items;
    qsort(worst->uses, worst->count, sizeof *worst->uses, waiters_then_longest);
    char *label = lock_label(summary->view->profile, worst->uses);
    char *waiter = describe_role(summary, worst, false, "; most wanted by");
    char *holder = describe_role(summary, worst, true, ", held by");
    summary_say(summary, "Locks: %s of wait, %s of it for %s%s%s.", figure_time(whole).text,
                figure_percent(worst->wait_ns, whole).text, label, waiter, holder);
    summary_suggest(summary, 2 * summary_share(summary, whole), "see who waited for whom",
                    "--view locks");
    free(label);
    free(waiter);
    free(holder);
}

void summarise_locks(struct summary *summary)
{
    struct view *view = summary->view;
    struct error not_recorded;
    if (!check_locks(view, &not_recorded))
        return;
    use_list uses = summary->tree->locks.count ? sum_uses(view, summary->tree) : (use_list){0};
    lock_list locks = group_uses(view, &uses, false);
    if (locks.count)
        summarise_worst(summary, &locks);
    else
        summary_say(summary, "Locks: none was contended.");
    free(locks.items);
    free(uses.items);
}
