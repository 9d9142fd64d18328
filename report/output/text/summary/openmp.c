/* How much of OpenMP's threads' time was not work, and where. */
#include "base/text.h"
#include "report/output/text/summary/parts.h"

#include <stdlib.h>

struct losses {
    uint64_t all_ns; /* In regions, or idle between them. */
    uint64_t barrier_ns, other_ns, idle_ns;
    uint64_t *by_region; /* Time at barriers, for each symbol. */
    uint32_t worst;      /* The symbol that has most. */
};

static struct losses sum_losses(const struct summary *summary)
{
    const struct profile *profile = summary->view->profile;
    const struct thread *tree = summary->tree;
    struct losses losses = {.by_region = allocate(profile->symbols.count, sizeof(uint64_t))};
    uint32_t *regions = allocate(tree->nodes.count, sizeof *regions); /* The innermost of each. */
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.items[i];
        const struct symbol *symbol = &profile->symbols.items[node->symbol];
        const char *name = profile_text(profile, symbol->name);
        uint32_t region = node->parent == NO_NODE ? NO_NODE : regions[node->parent];
        regions[i] = region = symbol->kind == SYMBOL_REGION ? node->symbol : region;
        bool is_idle = symbol->kind == SYMBOL_MARKER && strcmp(name, OPENMP_IDLE_NAME) == 0;
        if (region == NO_NODE && !is_idle)
            continue;
        uint64_t ns = metric_self(summary->view->recorded[METRIC_BARRIER_NS], tree, i);
        losses.all_ns = add_saturating(losses.all_ns, node->self_wall_ns);
        if (is_idle) {
            losses.idle_ns = add_saturating(losses.idle_ns, node->self_wall_ns);
        } else if (ns) {
            losses.barrier_ns = add_saturating(losses.barrier_ns, ns);
            losses.by_region[region] = add_saturating(losses.by_region[region], ns);
            if (losses.by_region[region] > losses.by_region[losses.worst])
                losses.worst = region;
        } else if (symbol->kind == SYMBOL_WRAPPED && strncmp(name, "omp", 3) == 0) {
            losses.other_ns = add_saturating(losses.other_ns, node->self_wall_ns);
        }
    }
    free(regions);
    return losses;
}

void summarise_openmp(struct summary *summary)
{
    const struct view *view = summary->view;
    if (!view->recorded[METRIC_BARRIER_NS])
        return;
    struct losses losses = sum_losses(summary);
    /* Otherwise barrier_ns is all that is known of wall time. */
    bool has_wall = profile_has_waits(view->profile) && losses.all_ns >= losses.barrier_ns;
    if (losses.barrier_ns) {
        char *name =
            symbol_label(view->profile, losses.worst, view->name_style); /* With its line. */
        summary_say(summary, "OpenMP: %s at barriers, %s of it in %s.",
                    figure_time(losses.barrier_ns).text,
                    figure_percent(losses.by_region[losses.worst], losses.barrier_ns).text, name);
        free(name);
        summary_suggest(summary,
                        has_wall ? (double)losses.barrier_ns / (double)losses.all_ns
                                 : WEIGHT_ASKED_FOR,
                        "see where the threads wait for one another", "--metric barrier_ns");
    } else {
        summary_say(summary, "OpenMP: no thread waited at a barrier.");
    }
    if (has_wall && losses.all_ns)
        summary_say(summary,
                    "Of the teams' %s: %s at barriers, %s in other OpenMP waits, %s idle between "
                    "regions.",
                    figure_time(losses.all_ns).text,
                    figure_percent(losses.barrier_ns, losses.all_ns).text,
                    figure_percent(losses.other_ns, losses.all_ns).text,
                    figure_percent(losses.idle_ns, losses.all_ns).text);
    free(losses.by_region);
}
