#include "report/model/trace_names.h"

#include "base/text.h"
#include "report/model/names.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    NEAREST_COUNT = 3,
    COMPARED_LENGTH = 64,
    CHECKED_NAMES = 32
};

#define WARNING_START "--trace '"
#define WARNING_AFTER_NAME "' matched no function or span that ran"

static void remove_all(char *text, const char *part)
{
    size_t length = strlen(part);
    for (char *at = text; (at = strstr(at, part));)
        memmove(at, at + length, strlen(at + length) + 1);
}

char *trace_bare_name(const char *name)
{
    char *bare = name_shorten(name);
    remove_all(bare, "<>");
    remove_all(bare, "[abi:cxx11]");
    remove_all(bare, "(anonymous namespace)::");
    return bare;
}

bool trace_names_function(const char *wanted, const char *name, const char *mangled)
{
    if (strcmp(wanted, name) == 0 || (mangled && strcmp(wanted, mangled) == 0))
        return true;
    char *bare = trace_bare_name(name), *shown = name_shorten(name);
    bool matches = strcmp(wanted, bare) == 0 || strcmp(wanted, shown) == 0;
    free(bare);
    free(shown);
    return matches;
}

/* Levenshtein's, without regard to case, on the ends of long names. */
static unsigned edit_distance(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b);
    a += a_length > COMPARED_LENGTH ? a_length - COMPARED_LENGTH : 0;
    b += b_length > COMPARED_LENGTH ? b_length - COMPARED_LENGTH : 0;
    b_length = strlen(b);
    unsigned row[COMPARED_LENGTH + 1];
    for (unsigned j = 0; j <= b_length; j++)
        row[j] = j;
    for (; *a; a++) {
        unsigned diagonal = row[0]++;
        for (unsigned j = 1; j <= b_length; j++) {
            unsigned changed = diagonal + (tolower((uint8_t)*a) != tolower((uint8_t)b[j - 1]));
            unsigned gapped = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = changed < gapped ? changed : gapped;
        }
    }
    return row[b_length];
}

/* People often leave out the class or namespace, or give only a part. */
static unsigned distance(const char *wanted, const char *name)
{
    const char *colon = strrchr(name, ':');
    unsigned whole = edit_distance(wanted, name);
    unsigned last = colon ? edit_distance(wanted, colon + 1) : whole;
    unsigned least = whole < last ? whole : last;
    return least > 2 && strcasestr(name, wanted) ? 2 : least;
}

struct nearest {
    struct near_name {
        char *name;
        unsigned distance;
    } names[NEAREST_COUNT + 1];
    unsigned count;
};

/* Takes the name. */
static void consider(struct nearest *nearest, const char *wanted, char *name)
{
    for (unsigned i = 0; i < nearest->count; i++) {
        if (strcmp(nearest->names[i].name, name) == 0) {
            free(name);
            return;
        }
    }
    struct near_name candidate = {name, distance(wanted, name)};
    unsigned at = nearest->count++;
    for (; at > 0 && nearest->names[at - 1].distance > candidate.distance; at--)
        nearest->names[at] = nearest->names[at - 1];
    nearest->names[at] = candidate;
    if (nearest->count > NEAREST_COUNT)
        free(nearest->names[--nearest->count].name);
}

static bool is_named_by_text(const struct symbol *symbol)
{
    return symbol->kind == SYMBOL_SPAN || symbol->kind == SYMBOL_WRAPPED;
}

static bool names_symbol(const struct profile *profile, const char *wanted,
                         const struct symbol *symbol)
{
    const char *name = profile_text(profile, symbol->name);
    if (is_named_by_text(symbol))
        return strcmp(wanted, name) == 0;
    return trace_names_function(wanted, name, profile_text(profile, symbol->mangled)) ||
           (symbol->shown_name != symbol->name &&
            trace_names_function(wanted, profile_text(profile, symbol->shown_name), NULL));
}

/* `nearest` may be NULL. */
static bool is_called(const struct profile *profile, const bool *used, const char *wanted,
                      struct nearest *nearest)
{
    for (uint32_t i = 0; i < profile->symbols.count; i++) {
        const struct symbol *symbol = &profile->symbols.items[i];
        const char *name = profile_text(profile, symbol->shown_name);
        if (!used[i] || (symbol->kind != SYMBOL_FUNCTION && !is_named_by_text(symbol)))
            continue;
        if (names_symbol(profile, wanted, symbol))
            return true;
        if (nearest)
            consider(nearest, wanted,
                     is_named_by_text(symbol) ? copy_text(name) : trace_bare_name(name));
    }
    return false;
}

static void check_name(struct profile *profile, struct process *process, const bool *used,
                       const char *wanted)
{
    struct nearest nearest = {0};
    bool called = is_called(profile, used, wanted, &nearest);
    char *sentence = format_text(WARNING_START "%s" WARNING_AFTER_NAME, wanted);
    for (unsigned i = 0; i < nearest.count; i++) {
        char *longer = format_text("%s%s'%s'", sentence, i ? ", " : "; the nearest names are ",
                                   nearest.names[i].name);
        free(sentence);
        free(nearest.names[i].name);
        sentence = longer;
    }
    if (!called)
        process_add_warning(profile, process, sentence);
    free(sentence);
}

static void mark_used(const struct process *process, bool *used)
{
    ARRAY_EACH(thread, process->threads) {
        ARRAY_EACH(node, thread->nodes)
            used[node->symbol] = true;
    }
}

void trace_names_check(struct profile *profile, struct process *process, const char *names,
                       size_t length)
{
    bool *used = allocate(profile->symbols.count, sizeof *used);
    mark_used(process, used);
    const char *name = names;
    for (unsigned i = 0; i < CHECKED_NAMES && name < names + length; i++, name += strlen(name) + 1)
        check_name(profile, process, used, name);
    free(used);
}

/* `used` starts as NULL, and is filled at the first warning about a name. */
static bool is_false_alarm(const struct profile *profile, const char *warning, bool **used)
{
    const char *end = strstr(warning, WARNING_AFTER_NAME), *start = warning + strlen(WARNING_START);
    if (strncmp(warning, WARNING_START, strlen(WARNING_START)) != 0 || !end || end < start)
        return false;
    if (!*used) {
        *used = allocate(profile->symbols.count, sizeof **used);
        ARRAY_EACH(process, profile->processes)
            mark_used(process, *used);
    }
    char *wanted = format_text("%.*s", (int)(end - start), start);
    bool called = is_called(profile, *used, wanted, NULL);
    free(wanted);
    return called;
}

void trace_names_drop_false_alarms(struct profile *profile)
{
    enum {
        UNCHECKED,
        HOLDS,
        FALSE_ALARM
    };
    uint8_t *verdicts = allocate((size_t)profile->texts.count + 1, sizeof *verdicts);
    bool *used = NULL;
    ARRAY_EACH(process, profile->processes) {
        uint32_t kept = 0;
        ARRAY_EACH(warning, process->warnings) {
            if (verdicts[*warning] == UNCHECKED)
                verdicts[*warning] = is_false_alarm(profile, profile_text(profile, *warning), &used)
                                         ? FALSE_ALARM
                                         : HOLDS;
            if (verdicts[*warning] == HOLDS)
                process->warnings.items[kept++] = *warning;
        }
        process->warnings.count = kept;
    }
    free(used);
    free(verdicts);
}
