#include "report/analysis/suggest/suggest.h"

#include "base/text.h"

#include <stdlib.h>

#define HOOKS_NS 30       /* What a timed call costs, near enough on any machine. */
#define FEWEST_CALLS 1000 /* With fewer, a function is never worth leaving out. */
#define LONGEST_TINY_NS 5000
/* The hooks may keep 1 part in this many of the time. Time under hooks overstates the true time. */
#define BUDGET_PARTS 250
#define MAJOR_PARTS 20 /* A function matters if it has 1 part in this many of the time. */

enum list {
    LIST_OF_FILES,
    LIST_OF_PATTERNS,
    LIST_OF_ENTRIES
};

/* One item of a list. */
struct exclusion {
    const char *text;
    enum list list;
};

/* What an exclusion would do to the functions that are still kept. */
struct effect {
    bool is_forbidden;
    uint64_t saved_calls;
    uint64_t lost_major_ns;
};

static bool is_matched(const struct candidate *function, struct exclusion exclusion)
{
    const char *name = function->name.searched;
    if (function->fate != FATE_KEPT)
        return false;
    if (exclusion.list == LIST_OF_ENTRIES)
        return function->name.entry && strcmp(function->name.entry, exclusion.text) == 0;
    if (exclusion.list == LIST_OF_PATTERNS)
        return strstr(name, exclusion.text) != NULL;
    if (*function->file)
        return strstr(function->file, exclusion.text) != NULL;
    /* Where an inline function's only copy is in libstdc++, there is no file to go by. */
    return strstr(exclusion.text, "/c++/") &&
           (strncmp(name, "std::", 5) == 0 || strncmp(name, "__gnu_cxx::", 11) == 0);
}

/* By CPU time, since a busy machine adds wait everywhere. */
static bool is_tiny(const struct candidate *function)
{
    return function->is_retired || (function->net_ns / LONGEST_TINY_NS < function->calls &&
                                    function->self_wait_ns / LONGEST_TINY_NS < function->calls);
}

static struct effect effect_of(const struct suggestion *suggestion, struct exclusion exclusion)
{
    /* A profile that began with a reset may lack `main`. */
    bool takes_main =
        exclusion.text && exclusion.list == LIST_OF_PATTERNS && strstr("main", exclusion.text);
    struct effect effect = {.is_forbidden = !exclusion.text || takes_main};
    ARRAY_EACH(other, suggestion->functions) {
        if (effect.is_forbidden || !is_matched(other, exclusion))
            continue;
        /* A root that is hot is a callback from uninstrumented code. */
        effect.is_forbidden =
            other->is_protected || other->blocks || (other->is_root && !other->is_hot);
        bool is_countless = other->is_retired && other->is_undercounted;
        effect.saved_calls =
            add_saturating(effect.saved_calls, is_countless ? UINT64_MAX : other->calls);
        if (!is_tiny(other) && other->net_ns > suggestion->net_ns / MAJOR_PARTS)
            effect.lost_major_ns = add_saturating(effect.lost_major_ns, other->net_ns);
    }
    return effect;
}

static void exclude(struct suggestion *suggestion, struct exclusion exclusion, bool is_system)
{
    text_list *list = exclusion.list == LIST_OF_FILES ? &suggestion->files : &suggestion->names;
    uint32_t kept = 0;
    ARRAY_EACH(earlier, *list) {
        if (exclusion.list == LIST_OF_ENTRIES || !strstr(*earlier, exclusion.text))
            list->items[kept++] = *earlier;
    }
    list->count = kept;
    *ARRAY_ADD(*list) = exclusion.text;
    ARRAY_EACH(function, suggestion->functions) {
        if (!is_matched(function, exclusion))
            continue;
        if (is_system)
            function->fate = FATE_SYSTEM;
        else
            function->fate =
                function->is_hot || exclusion.list == LIST_OF_ENTRIES ? FATE_EXCLUDED : FATE_LOST;
    }
}

static void exclude_header(struct suggestion *suggestion, const char *header)
{
    struct exclusion exclusion = {header, LIST_OF_FILES};
    ARRAY_EACH(function, suggestion->functions) {
        if (function->is_protected && is_matched(function, exclusion))
            return;
    }
    exclude(suggestion, exclusion, true);
}

/* Without times, as in count mode, aim to keep one call in a few hundred. */
static uint64_t affordable_calls(const struct suggestion *suggestion)
{
    return suggestion->net_ns ? suggestion->net_ns / BUDGET_PARTS / HOOKS_NS
                              : suggestion->calls_before / 300;
}

/* Marks the most called tiny functions, until the calls of the rest are affordable. */
static void mark_hot(struct suggestion *suggestion)
{
    uint64_t cooler_calls = 0;
    for (uint32_t i = suggestion->functions.count; i-- > 0;) {
        struct candidate *function = &suggestion->functions.items[i];
        if (function->fate != FATE_KEPT || !is_tiny(function))
            continue;
        cooler_calls = add_saturating(cooler_calls, function->calls);
        function->is_hot = function->is_retired || (cooler_calls > affordable_calls(suggestion) &&
                                                    function->calls >= FEWEST_CALLS);
    }
}

/* gcc sees a path as the build spelled it, which only for a system header is the whole path. */
static struct exclusion by_file(const struct suggestion *suggestion,
                                const struct candidate *function)
{
    const char *file = function->file;
    bool is_installed = strncmp(file, "/usr/include/", 13) == 0;
    const char *text = is_installed ? file : path_base(file);
    bool is_usable = (is_installed || suggestion->has_main) && *text &&
                     !text[strspn(text, IDENTIFIER_CHARACTERS "+-./")];
    ARRAY_EACH(other, suggestion->functions)
        is_usable &= !other->is_protected || *other->file;
    return (struct exclusion){is_usable ? text : NULL, LIST_OF_FILES};
}

/*
 * A class template's constructor has its class's name, and so matches all that takes the class as
 * an argument. Its file may cost less. Either may cost a major function only for a real saving.
 */
static void exclude_at_a_cost(struct suggestion *suggestion, const struct candidate *function)
{
    struct exclusion choice = {function->name.pattern, LIST_OF_PATTERNS};
    struct effect effect = effect_of(suggestion, choice);
    struct exclusion file = by_file(suggestion, function);
    struct effect file_effect = effect_of(suggestion, file);
    if (!file_effect.is_forbidden &&
        (effect.is_forbidden ? !file_effect.lost_major_ns
                             : file_effect.lost_major_ns < effect.lost_major_ns)) {
        choice = file;
        effect = file_effect;
    }
    if (!effect.is_forbidden &&
        (!effect.lost_major_ns || effect.saved_calls > affordable_calls(suggestion)))
        exclude(suggestion, choice, false);
}

static void exclude_if_harmless(struct suggestion *suggestion, struct exclusion exclusion)
{
    struct effect effect = effect_of(suggestion, exclusion);
    if (!effect.is_forbidden && !effect.lost_major_ns)
        exclude(suggestion, exclusion, false);
}

struct suggestion suggestion_make(const struct profile *profile,
                                  const struct suggest_request *request)
{
    struct suggestion suggestion = {0};
    suggestion_tally(&suggestion, profile, request->is_kept);
    ARRAY_EACH(header, request->system_headers)
        exclude_header(&suggestion, *header);
    mark_hot(&suggestion);
    /* The harmless ones first, so that a costly one is judged by what is left for it to save. */
    ARRAY_EACH(function, suggestion.functions) {
        struct exclusion by_entry = {function->name.entry, LIST_OF_ENTRIES};
        struct exclusion by_pattern = {function->name.pattern, LIST_OF_PATTERNS};
        if (function->is_hot && function->fate == FATE_KEPT)
            exclude_if_harmless(&suggestion, request->has_plugin ? by_entry : by_pattern);
    }
    ARRAY_EACH(function, suggestion.functions) {
        if (!request->has_plugin && function->is_hot && function->fate == FATE_KEPT)
            exclude_at_a_cost(&suggestion, function);
    }
    ARRAY_EACH(function, suggestion.functions) {
        if (function->fate == FATE_KEPT)
            suggestion.calls_after = add_saturating(suggestion.calls_after, function->calls);
    }
    return suggestion;
}

void suggestion_free(struct suggestion *suggestion)
{
    ARRAY_EACH(function, suggestion->functions)
        gcc_name_free(&function->name);
    free(suggestion->functions.items);
    free((void *)suggestion->files.items);
    free((void *)suggestion->names.items);
}
