/* Names to addresses, as for --trace, and addresses to names, as for --itt-functions. */
#include "base/text.h"
#include "report/helper/helper.h"
#include "report/model/filter.h"
#include "report/model/names.h"
#include "report/model/trace_names.h"
#include "symbolizer/demangle.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum part_index {
    PART_NUMBERS,
    PART_PATH,
    PART_BUILD_ID,
    PART_QUESTION
};

static char *text_of(const struct part *part)
{
    return format_text("%.*s", (int)part->length, part->bytes);
}

static struct symbol_module *module_of(const struct request *request)
{
    const struct part *parts = request->parts.items;
    struct reader_module numbers;
    copy_padded(&numbers, sizeof numbers, parts[PART_NUMBERS].bytes, parts[PART_NUMBERS].length);
    char *path = text_of(&parts[PART_PATH]);
    struct module_identity identity = {.path = path,
                                       .build_id = (const uint8_t *)parts[PART_BUILD_ID].bytes,
                                       .build_id_length = parts[PART_BUILD_ID].length,
                                       .size = numbers.size,
                                       .modified_ns = numbers.modified_ns,
                                       .pid = (uint32_t)numbers.pid};
    struct symbol_module *module = symbolizer_module(request->symbolizer, &identity);
    free(path);
    return module;
}

struct search {
    struct symbol_module *module;
    const char *wanted;
    char *word; /* Part of the symbol of every function that can match. */
    struct reply *reply;
    struct profile names; /* For a pattern: a symbol for each function. */
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* Mangling keeps identifiers as they are, but not the names of operators. */
static char *last_word(const char *name)
{
    char *word = trace_bare_name(name);
    size_t end = strstr(word, "operator") ? 0 : strlen(word), start = end;
    while (start > 0 && is_word_byte(word[start - 1]))
        start--;
    memmove(word, word + start, end - start);
    word[end - start] = '\0';
    return word;
}

/* Only DWARF has it, and reading that for every symbol would take seconds. */
static const char *fortran_name(const struct search *search, const char *mangled, uint64_t address)
{
    size_t length = strlen(mangled);
    bool may_be_fortran = strstr(mangled, "_MOD_") ||
                          (mangled[0] != '_' && mangled[length - 1] == '_') ||
                          (strstr(search->wanted, "::") && strncmp(mangled, "_Z", 2) != 0);
    struct source_place place;
    return may_be_fortran && symbol_module_function(search->module, address, &place)
               ? place.fortran_name
               : NULL;
}

static void try_name(void *context, const char *mangled, uint64_t address)
{
    struct search *search = context;
    if (!strstr(mangled, search->word) && strcmp(mangled, "MAIN__") != 0)
        return;
    char *name = demangle_symbol(mangled), *shown = name_to_show(name, mangled);
    const char *in_source = fortran_name(search, mangled, address);
    if (trace_names_function(search->wanted, name, mangled) ||
        (shown && trace_names_function(search->wanted, shown, NULL)) ||
        (in_source && strcmp(search->wanted, in_source) == 0))
        reply_add(search->reply, &address, sizeof address);
    free(shown);
    free(name);
}

static void find_by_name(struct search *search)
{
    search->word = last_word(search->wanted);
    symbol_module_each_function(search->module, try_name, search);
    free(search->word);
}

static void add_symbol(void *context, const char *mangled, uint64_t address)
{
    struct profile *names = &((struct search *)context)->names;
    char *name = demangle_symbol(mangled);
    struct symbol symbol = {.name = profile_intern(names, name), .address = address};
    profile_intern_symbol(names, &symbol);
    free(name);
}

static void find_by_pattern(struct search *search)
{
    struct profile *names = &search->names;
    symbol_module_each_function(search->module, add_symbol, search);
    bool *matches = allocate(names->symbols.count, sizeof *matches);
    struct error error;
    symbols_match(names, FILTER_NAME, search->wanted, matches, &error);
    for (uint32_t i = 0; i < names->symbols.count; i++)
        if (matches[i])
            reply_add(search->reply, &names->symbols.items[i].address, sizeof(uint64_t));
    free(matches);
    profile_free(names);
}

void answer_find_functions(const struct request *request, struct reply *reply)
{
    const struct part *question = &request->parts.items[PART_QUESTION];
    struct search search = {.module = module_of(request), .reply = reply};
    const char *end = question->bytes + question->length;
    for (search.wanted = question->bytes;
         memchr(search.wanted, '\0', (size_t)(end - search.wanted));
         search.wanted += strlen(search.wanted) + 1)
        (question->number == MATCH_PATTERN ? find_by_pattern : find_by_name)(&search);
}

void answer_name_function(const struct request *request, struct reply *reply)
{
    uint64_t address = request->parts.items[PART_QUESTION].number;
    struct source_place place;
    if (symbol_module_function(module_of(request), address, &place)) {
        reply_add_text(reply, place.name);
        return;
    }
    char *path = text_of(&request->parts.items[PART_PATH]);
    char *name = format_text("%s+0x%" PRIx64, path_base(path), address);
    reply_add_text(reply, name);
    free(name);
    free(path);
}
