#include "report/model/namesakes.h"

#include <stdlib.h>

/* A function that a run used. */
struct use {
    uint32_t group;
    text_id run;
    uint32_t symbol;
};

typedef ARRAY(struct use) use_list;

/* Only of groups with several symbols, which most profiles lack. */
static use_list list_uses(const struct profile *profile, const uint32_t *groups)
{
    uint32_t count = profile->symbols.count, last_group = 0;
    for (uint32_t i = 0; i < count; i++)
        last_group = groups[i] > last_group ? groups[i] : last_group;
    uint32_t *sizes = allocate((size_t)last_group + 1, sizeof *sizes);
    bool any_shared = false;
    for (uint32_t i = 0; i < count; i++)
        if (symbol_is_code(&profile->symbols.items[i]))
            any_shared |= ++sizes[groups[i]] > 1;
    use_list uses = {0};
    uint32_t *listed_for = allocate(count, sizeof *listed_for); /* A run, plus one. */
    for (uint32_t i = 0; any_shared && i < profile->processes.count; i++) {
        const struct process *process = &profile->processes.items[i];
        ARRAY_EACH(thread, process->threads) {
            ARRAY_EACH(node, thread->nodes) {
                uint32_t symbol = node->symbol;
                if (sizes[groups[symbol]] > 1 && listed_for[symbol] != process->run + 1)
                    *ARRAY_ADD(uses) = (struct use){groups[symbol], process->run, symbol};
                listed_for[symbol] = process->run + 1;
            }
        }
    }
    free(listed_for);
    free(sizes);
    return uses;
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_uses(const void *left, const void *right, void *context)
{
    const struct profile *profile = context;
    const struct use *first = left, *second = right;
    const struct symbol *a = &profile->symbols.items[first->symbol];
    const struct symbol *b = &profile->symbols.items[second->symbol];
    int order = compare_numbers(first->group, second->group);
    order = order ? order : compare_numbers(first->run, second->run);
    order = order ? order : strcmp(profile_text(profile, a->file), profile_text(profile, b->file));
    order = order ? order : compare_numbers(a->line, b->line);
    order = order ? order : compare_numbers(a->module, b->module);
    return order ? order : compare_numbers(a->address, b->address);
}

/* A header's static function has a copy in each unit, and is still one function. */
static bool may_be_header(const char *file)
{
    static const char *const unit_endings[] = {".c", ".cc", ".cpp", ".cxx", ".f", ".f90"};
    const char *ending = strrchr(file, '.');
    for (size_t i = 0; ending && i < COUNT_OF(unit_endings); i++)
        if (strcasecmp(ending, unit_endings[i]) == 0)
            return false;
    return *file != '\0';
}

static bool are_different(const struct profile *profile, const struct symbol *a,
                          const struct symbol *b)
{
    if (a->file != NO_TEXT && (a->file != b->file || a->line != b->line))
        return true;
    /* An inlined copy has no address. */
    return a->file == b->file && a->module == b->module && a->address && b->address &&
           a->address != b->address &&
           (a->mangled != b->mangled || !may_be_header(profile_text(profile, a->file)));
}

uint32_t *namesakes_number(const struct profile *profile, const uint32_t *groups)
{
    const struct symbol *symbols = profile->symbols.items;
    uint32_t *numbers = allocate(profile->symbols.count, sizeof *numbers);
    use_list uses = list_uses(profile, groups);
    if (uses.count > 0)
        qsort_r(uses.items, uses.count, sizeof *uses.items, compare_uses, (void *)profile);
    for (uint32_t i = 1, number = 0; i < uses.count; i++) {
        const struct use *before = &uses.items[i - 1], *use = &uses.items[i];
        if (use->group != before->group || use->run != before->run)
            number = 0;
        else
            number += are_different(profile, &symbols[before->symbol], &symbols[use->symbol]);
        /* A run that did not use all of them gives too low a number. */
        if (number > numbers[use->symbol])
            numbers[use->symbol] = number;
    }
    free(uses.items);
    return numbers;
}
