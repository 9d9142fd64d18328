/* Overloads and instances of a template have one short name. This adds a word that tells which. */
#include "report/output/text/table.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_COMPARED = 8 /* More twins than this are only numbered. */
};

struct twin {
    uint32_t row, parent;
    const char *label, *whole;
    char *hint;
};

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_word_character(text[length]))
        length++;
    return length;
}

static bool has_word(const char *text, const char *word, size_t length)
{
    for (size_t found; *text; text += found ? found : 1)
        if ((found = word_length(text)) == length && memcmp(text, word, length) == 0)
            return true;
    return false;
}

typedef const char *word_chooser(const struct twin *own, const struct twin *twins, size_t count);

/* The first of its words that the fewest others have, or an empty text if all have all. */
static const char *rarest_word(const struct twin *own, const struct twin *twins, size_t count)
{
    const char *rarest = "";
    size_t least = count;
    for (const char *word = own->whole; *word && least > 1;) {
        size_t length = word_length(word), holders = 0;
        for (size_t i = 0; length && i < count; i++)
            holders += has_word(twins[i].whole, word, length);
        if (length && holders < least) {
            least = holders;
            rarest = word;
        }
        word += length ? length : 1;
    }
    return rarest;
}

/* The word at which it parts from the most similar other. */
static const char *parting_word(const struct twin *own, const struct twin *twins, size_t count)
{
    size_t most = 0;
    for (const struct twin *other = twins; other < twins + count; other++) {
        size_t same = 0;
        while (other != own && own->whole[same] && own->whole[same] == other->whole[same])
            same++;
        most = same > most ? same : most;
    }
    while (most && is_word_character(own->whole[most - 1]))
        most--;
    return own->whole + most;
}

/* Returns whether the hints all differ. */
static bool try_hints(struct twin *twins, size_t count, word_chooser *choose)
{
    bool is_clear = count <= MOST_COMPARED;
    for (size_t i = 0; is_clear && i < count; i++) {
        const char *word = choose(&twins[i], twins, count);
        int length = (int)word_length(word);
        free(twins[i].hint);
        twins[i].hint = length ? format_text(" (..%.*s..)", length, word) : copy_text("");
        for (size_t j = 0; j < i; j++)
            is_clear &= strcmp(twins[i].hint, twins[j].hint) != 0;
    }
    return is_clear;
}

static void choose_hints(struct twin *twins, size_t count)
{
    if (try_hints(twins, count, rarest_word) || try_hints(twins, count, parting_word))
        return;
    for (size_t i = 0; i < count; i++) {
        free(twins[i].hint);
        twins[i].hint = format_text(" #%zu", i + 1);
    }
}

static int by_parent_and_label(const void *left, const void *right)
{
    const struct twin *a = left, *b = right;
    if (a->parent != b->parent)
        return a->parent < b->parent ? -1 : 1;
    return strcmp(a->label, b->label);
}

static int by_label_then_row(const void *left, const void *right)
{
    int order = by_parent_and_label(left, right);
    return order                                                                  ? order
           : ((const struct twin *)left)->row < ((const struct twin *)right)->row ? -1
                                                                                  : 1;
}

static bool are_one_function(const struct twin *twins, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (strcmp(twins[0].whole, twins[i].whole) != 0)
            return false;
    return true;
}

void table_tell_twins_apart(struct table *table, uint32_t column)
{
    ARRAY(struct twin) twins = {0};
    ARRAY(uint32_t) above = {0}; /* The latest row at each depth, plus one. */
    for (uint32_t i = 0; i < table->rows.count; i++) {
        const struct table_row *row = &table->rows.items[i];
        if (!row->cells)
            continue;
        while (above.count <= row->depth + 1)
            *ARRAY_ADD(above) = 0;
        above.items[row->depth + 1] = i + 1;
        const char *label = table_cell_text(table, row, column);
        if (row->whole_name && !strstr(label, " < "))
            *ARRAY_ADD(twins) =
                (struct twin){i, above.items[row->depth], label, row->whole_name, NULL};
    }
    if (twins.count)
        qsort(twins.items, twins.count, sizeof *twins.items, by_label_then_row);
    for (uint32_t first = 0, end; first < twins.count; first = end) {
        for (end = first + 1;
             end < twins.count && !by_parent_and_label(&twins.items[first], &twins.items[end]);)
            end++;
        if (!are_one_function(&twins.items[first], end - first))
            choose_hints(&twins.items[first], end - first);
    }
    ARRAY_EACH(twin, twins) {
        if (twin->hint)
            table_extend_cell(table, twin->row, column, twin->hint);
        free(twin->hint);
    }
    free(twins.items);
    free(above.items);
}
