/* The functions that a summary's sentences name: the program's own, not those it went through. */
#include "base/abbreviate.h"
#include "base/text.h"
#include "report/model/locks.h"
#include "report/output/text/summary/parts.h"

#include <stdlib.h>

enum {
    WIDEST_NAME = 40
};

enum plumbing {
    PLUMBING_UNKNOWN,
    PLUMBING_NO,
    PLUMBING_YES
};

char *summary_name(const struct summary *summary, uint32_t symbol)
{
    char *name = symbol_label(summary->view->profile, symbol, summary->view->name_style);
    if (summary->view->options->full_names)
        return name;
    char *brief = abbreviate(name, WIDEST_NAME);
    free(name);
    return brief;
}

bool symbol_is_of_runtime(const struct profile *profile, uint32_t index)
{
    const struct symbol *symbol = &profile->symbols.items[index];
    static const char *const runtimes[] = {"libc.so", "libpthread.", "libstdc++.", "libc++."};
    return symbol->kind == SYMBOL_WRAPPED ||
           starts_with_any(path_base(profile_text(profile, symbol->module)), runtimes,
                           COUNT_OF(runtimes));
}

bool summary_is_plumbing(const struct summary *summary, uint32_t symbol)
{
    const struct profile *profile = summary->view->profile;
    if (summary->plumbing[symbol] == PLUMBING_UNKNOWN)
        summary->plumbing[symbol] =
            symbol_is_of_runtime(profile, symbol) || symbol_wraps_locking(profile, symbol)
                ? PLUMBING_YES
                : PLUMBING_NO;
    return summary->plumbing[symbol] == PLUMBING_YES;
}

uint32_t summary_own_node(const struct summary *summary, const struct thread *tree, uint32_t node)
{
    uint32_t at = node;
    while (at != NO_NODE && summary_is_plumbing(summary, tree->nodes.items[at].symbol))
        at = tree->nodes.items[at].parent;
    return at == NO_NODE ? node : at;
}

char *summary_caller(const struct summary *summary, uint32_t node)
{
    if (node == NO_NODE)
        return copy_text("[outside any function]");
    const struct thread *tree = summary->tree;
    return summary_name(summary, tree->nodes.items[summary_own_node(summary, tree, node)].symbol);
}
