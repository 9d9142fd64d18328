/* Measures each path and function in each run, and sums the runs up. */
#include "report/analysis/diff/diff.h"

#include "report/analysis/diff/comparable.h"
#include "report/analysis/diff/match.h"
#include "report/analysis/diff/noise.h"
#include "report/analysis/diff/unjudged.h"
#include "report/model/children.h"

#include <stdlib.h>

/* The chance that any of the figures that matter passes its noise although nothing changed. */
#define OVERALL_RISK 0.05

struct placed_thread {
    const struct thread *thread;
    uint32_t *placed;
    enum side side;
    uint32_t run; /* Counted over both sides. */
};

typedef ARRAY(struct placed_thread) placed_threads;

/* Rows of one value per run: first the runs before, then those after. */
struct matrix {
    uint64_t *cells;
    size_t runs;
};

static struct matrix matrix_create(const struct diff *diff, size_t rows)
{
    size_t runs = diff->runs[BEFORE] + diff->runs[AFTER];
    return (struct matrix){allocate(rows, runs * sizeof(uint64_t)), runs};
}

static uint64_t *matrix_row(struct matrix matrix, size_t row)
{
    return matrix.cells + row * matrix.runs;
}

static void matrix_add(struct matrix into, size_t row, const uint64_t *values)
{
    uint64_t *sums = matrix_row(into, row);
    for (size_t run = 0; run < into.runs; run++)
        sums[run] = add_saturating(sums[run], values[run]);
}

/* The processes that share a run ID make up one run. */
static void place_side(struct diff *diff, enum side side, const struct profile *profile,
                       const uint32_t *map, placed_threads *threads)
{
    uint32_t first = side == AFTER ? diff->runs[BEFORE] : 0;
    uint32_t *numbers = allocate(profile->texts.count + 1, sizeof *numbers);
    diff->runs[side] = 0;
    ARRAY_EACH(process, profile->processes) {
        if (numbers[process->run] == 0)
            numbers[process->run] = ++diff->runs[side];
        ARRAY_EACH(thread, process->threads) {
            uint32_t *placed = match_paths(diff, profile, thread, map);
            *ARRAY_ADD(*threads) =
                (struct placed_thread){thread, placed, side, first + numbers[process->run] - 1};
        }
    }
    free(numbers);
}

static void measure_thread(struct diff *diff, const struct placed_thread *from,
                           const struct metric *metric, struct matrix selves)
{
    for (uint32_t i = 0; i < from->thread->nodes.count; i++) {
        const struct node *node = &from->thread->nodes.items[i];
        uint32_t path = from->placed[i];
        uint64_t *cell = &matrix_row(selves, path)[from->run];
        *cell = add_saturating(*cell, metric_self(metric, from->thread, i));
        struct diff_row *rows[] = {&diff->paths[path],
                                   &diff->functions[diff->tree.nodes.items[path].symbol],
                                   &diff->whole};
        for (size_t r = 0; r < COUNT_OF(rows); r++) {
            rows[r]->calls[from->side] += (double)node->calls;
            rows[r]->cpu_ns[from->side] += (double)(node->self_wall_ns - node->self_wait_ns);
            rows[r]->hooks_ns[from->side] += (double)node->overhead_ns;
            rows[r]->present[from->side] = true;
            rows[r]->flags |= (uint16_t)(r == 0 ? node->flags : flags_of_all_paths(node->flags));
        }
    }
}

/* Each path's self value in each run. */
static struct matrix measure(struct diff *diff, const struct profile sides[SIDES],
                             const struct metric metrics[SIDES])
{
    uint32_t *maps[SIDES];
    placed_threads threads = {0};
    match_symbols(&diff->names, sides, maps);
    for (int side = 0; side < SIDES; side++) {
        place_side(diff, side, &sides[side], maps[side], &threads);
        free(maps[side]);
    }
    thread_sum_totals(&diff->tree);
    diff->paths = allocate(diff->tree.nodes.count, sizeof *diff->paths);
    diff->functions = allocate(diff->names.symbols.count, sizeof *diff->functions);
    struct matrix selves = matrix_create(diff, diff->tree.nodes.count);
    ARRAY_EACH(thread, threads) {
        measure_thread(diff, thread, &metrics[thread->side], selves);
        free(thread->placed);
    }
    free(threads.items);
    return selves;
}

struct summing {
    const struct thread *tree;
    struct matrix path_selves, path_totals, function_selves, function_totals, whole;
    uint32_t *open; /* How often each symbol is on the current path. */
};

static bool enter_path(void *context, uint32_t path, uint32_t depth)
{
    (void)depth;
    struct summing *sums = context;
    sums->open[sums->tree->nodes.items[path].symbol]++;
    return true;
}

static void leave_path(void *context, uint32_t path)
{
    struct summing *sums = context;
    const struct node *node = &sums->tree->nodes.items[path];
    const uint64_t *self = matrix_row(sums->path_selves, path);
    const uint64_t *total = matrix_row(sums->path_totals, path);
    matrix_add(sums->path_totals, path, self);
    matrix_add(sums->function_selves, node->symbol, self);
    matrix_add(sums->whole, 0, self);
    if (node->parent != NO_NODE)
        matrix_add(sums->path_totals, node->parent, total);
    if (--sums->open[node->symbol] == 0) /* Recursion counts once. */
        matrix_add(sums->function_totals, node->symbol, total);
}

static struct change change_of(struct noise_model *model, uint64_t *values)
{
    struct estimate before = estimate_of(values, model->runs[BEFORE]);
    struct estimate after = estimate_of(values + model->runs[BEFORE], model->runs[AFTER]);
    return (struct change){{before.value, after.value}, noise_between(model, before, after)};
}

static void summarize(struct noise_model *model, struct diff_row *rows, uint32_t count,
                      struct matrix selves, struct matrix totals)
{
    for (uint32_t i = 0; i < count; i++) {
        rows[i].self = change_of(model, matrix_row(selves, i));
        rows[i].total = change_of(model, matrix_row(totals, i));
        for (int side = 0; side < SIDES; side++) {
            rows[i].calls[side] /= model->runs[side];
            rows[i].cpu_ns[side] /= model->runs[side];
            rows[i].hooks_ns[side] /= model->runs[side];
        }
    }
}

/*
 * Counts the comparisons that share the risk: the whole, and functions large enough to fail. A
 * group goes by totals, as in a deep program far more of them than of self figures are large.
 */
static unsigned count_chances(const struct diff *diff, const struct summing *sums)
{
    double least = estimate_of(sums->whole.cells, diff->runs[BEFORE]).value *
                   fmax(diff->settings.min_impact, 0.1) / 100;
    bool is_group = diff_is_group(diff);
    unsigned chances = 1;
    for (uint32_t i = 0; i < diff->names.symbols.count; i++) {
        uint64_t *values = matrix_row(is_group ? sums->function_totals : sums->function_selves, i);
        chances +=
            estimate_of(values, diff->runs[BEFORE]).value > least ||
            (is_group && estimate_of(values + diff->runs[BEFORE], diff->runs[AFTER]).value > least);
    }
    return chances;
}

static void sum_up(struct diff *diff, struct matrix selves)
{
    uint32_t paths = diff->tree.nodes.count, functions = diff->names.symbols.count;
    struct summing sums = {.tree = &diff->tree,
                           .path_selves = selves,
                           .path_totals = matrix_create(diff, paths),
                           .function_selves = matrix_create(diff, functions),
                           .function_totals = matrix_create(diff, functions),
                           .whole = matrix_create(diff, 1),
                           .open = allocate(functions, sizeof(uint32_t))};
    struct children children = children_build(&diff->tree, NULL);
    children_walk(&children, &(struct tree_visitor){enter_path, leave_path, &sums});
    children_free(&children);

    double risk = OVERALL_RISK / fmax(diff->settings.groups_compared, 1);
    struct noise_model model = {.runs = {diff->runs[BEFORE], diff->runs[AFTER]},
                                .risk = risk / count_chances(diff, &sums)};
    summarize(&model, diff->paths, paths, selves, sums.path_totals);
    summarize(&model, diff->functions, functions, sums.function_selves, sums.function_totals);
    summarize(&model, &diff->whole, 1, sums.whole, sums.whole);
    free(sums.path_totals.cells);
    free(sums.function_selves.cells);
    free(sums.function_totals.cells);
    free(sums.whole.cells);
    free(sums.open);
}

static bool share_a_function(const struct diff *diff)
{
    for (uint32_t i = 0; i < diff->names.symbols.count; i++) {
        if (diff->functions[i].present[BEFORE] && diff->functions[i].present[AFTER])
            return true;
    }
    return false;
}

bool diff_build(struct diff *diff, const struct profile sides[SIDES], struct error *error)
{
    struct metric metrics[SIDES];
    if (!diff_check_comparable(diff, sides, metrics, error))
        return false;
    struct matrix selves = measure(diff, sides, metrics);
    diff->whole.flags = (uint16_t)(profile_flags(&sides[BEFORE]) | profile_flags(&sides[AFTER]));
    sum_up(diff, selves);
    free(selves.cells);
    if (!share_a_function(diff))
        return fail(error, "can't compare %s with %s: they have no function in common",
                    diff->inputs[BEFORE], diff->inputs[AFTER]);
    if (diff_totals_are_bounds(diff) && !marks_of_calls(flags_of_all_paths(diff->whole.flags)))
        *ARRAY_ADD(diff->notes) = copy_text(
            "Each function's own calls are exact. Adaptive mode did not count them all by path, so "
            "totals with callees are lower bounds, and fail nothing.");
    else if (diff_totals_are_bounds(diff))
        *ARRAY_ADD(diff->notes) = copy_text(
            "Adaptive mode stopped counting some functions. Their calls and all totals are lower "
            "bounds, and fail nothing: record with --mode count to compare them.");
    diff->is_compared = true;
    diff_judge(diff);
    if (diff_has_gate(diff))
        diff_find_unjudged(diff, sides);
    return true;
}

static void free_own(struct diff *diff)
{
    free(diff->name);
    string_list_free(&diff->unjudged);
    string_list_free(&diff->notes);
    free(diff->paths);
    free(diff->functions);
    thread_free(&diff->tree);
    profile_free(&diff->names);
}

void diff_free(struct diff *diff)
{
    ARRAY_EACH(group, diff->groups)
        free_own(group);
    free(diff->groups.items);
    free_own(diff);
}
