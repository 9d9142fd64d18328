/* Sums over the functions whose names start in a given way. Rollups may overlap. */
#include "base/text.h"
#include "report/output/text/row.h"

#include <stdlib.h>

/* Steps over commas and spaces to the next prefix and gives its length, or 0 after the last. */
static size_t next_prefix(const char **list)
{
    *list += strspn(*list, ", ");
    size_t length = strcspn(*list, ",");
    while (length && (*list)[length - 1] == ' ')
        length--;
    return length;
}

bool check_rollups(const text_list *rollups, struct error *error)
{
    for (uint32_t i = 0; i < rollups->count; i++) {
        const char *rollup = rollups->items[i];
        const char *sign = strchr(rollup, '=');
        const char *prefixes = sign ? sign + 1 : "";
        if (sign == rollup || !next_prefix(&prefixes))
            return fail(error, "--rollup needs TITLE=PREFIX,PREFIX..., not '%s'", rollup);
    }
    return true;
}

static bool has_prefix(const char *name, const char *prefixes)
{
    for (size_t length; (length = next_prefix(&prefixes)); prefixes += length)
        if (strncmp(name, prefixes, length) == 0)
            return true;
    return false;
}

static struct function_table sum_rollup(const struct view *view, const struct thread *tree,
                                        const char *prefixes)
{
    const struct profile *profile = view->profile;
    uint32_t *groups = allocate(profile->symbols.count, sizeof *groups);
    for (uint32_t i = 0; i < profile->symbols.count; i++) {
        /* A template's whole name starts with its return type. */
        const char *name = profile_text(profile, profile->symbols.items[i].name);
        char *short_name = name_shorten(name);
        bool has_return_type = strncmp(name, short_name, strcspn(short_name, "<")) != 0;
        bool matches =
            has_prefix(short_name, prefixes) || (!has_return_type && has_prefix(name, prefixes));
        groups[i] = matches ? 0 : NO_NODE;
        free(short_name);
    }
    struct function_table table = function_table_group(profile, tree, &view->metric, groups, 1);
    free(groups);
    return table;
}

void view_rollups(struct view *view, struct thread *tree)
{
    struct table table = {0};
    fputc('\n', view->out);
    for (uint32_t i = 0; i < view->options->rollups.count; i++) {
        const char *rollup = view->options->rollups.items[i];
        size_t title = strcspn(rollup, "=");
        struct function_table sum = sum_rollup(view, tree, rollup + title + 1);
        if (sum.functions.count)
            row_add_group(view, &table, tree, &sum, 0, text_printable(rollup, title));
        else
            view_print(view, "No name matches the rollup %s.", rollup);
        function_table_free(&sum);
    }
    view_print_table(view, &table);
}
