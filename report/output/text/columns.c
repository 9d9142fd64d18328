#include "report/output/text/columns.h"

#include "base/text.h"

#include <stdlib.h>
#include <strings.h>

static void read_words(string_list *words, const char *list)
{
    for (size_t length; *(list += strspn(list, ", \t\r\n")); list += length) {
        length = strcspn(list, ",");
        while (strchr(" \t\r\n", list[length - 1]))
            length--;
        *ARRAY_ADD(*words) = text_printable(list, length);
    }
    if (!words->count)
        *ARRAY_ADD(*words) = copy_text("");
}

FILE *column_choice_open(struct column_choice *choice, const char *list, FILE *out)
{
    *choice = (struct column_choice){.out = out};
    if (!list)
        return out;
    read_words(&choice->words, list);
    choice->is_found = allocate(choice->words.count, sizeof *choice->is_found);
    FILE *stream = text_stream_open(&choice->held, &choice->held_length);
    return stream;
}

static bool check_words(const struct column_choice *choice, struct error *error)
{
    uint32_t word = 0;
    while (word < choice->words.count && choice->is_found[word])
        word++;
    if (word == choice->words.count || !choice->titles.count)
        return true;
    char *known = copy_text("name");
    ARRAY_EACH(title, choice->titles) {
        char *longer = format_text("%s, %s", known, *title);
        free(known);
        known = longer;
    }
    fail(error, "--columns: there is no column '%s' here, but %s", choice->words.items[word],
         known);
    free(known);
    return false;
}

bool column_choice_close(struct column_choice *choice, FILE *stream, struct error *error)
{
    if (stream == choice->out)
        return true;
    if (fclose(stream) != 0)
        memory_exhausted();
    bool is_known = check_words(choice, error);
    if (is_known)
        fwrite(choice->held, 1, choice->held_length, choice->out);
    string_list_free(&choice->words);
    string_list_free(&choice->titles);
    free(choice->is_found);
    free(choice->held);
    return is_known;
}

/* So that one list serves the tree and the lists, `cpu` also finds `self cpu`. */
static bool is_title(const char *word, const char *title)
{
    if (strncmp(title, "self ", strlen("self ")) == 0 && is_title(word, title + strlen("self ")))
        return true;
    return strcasecmp(strcasecmp(word, "percent") == 0 ? "%" : word, title) == 0;
}

bool column_is_chosen(const struct column_choice *choice, const char *title)
{
    ARRAY_EACH(word, choice->words)
        if (is_title(*word, title))
            return true;
    return false;
}

static void note_title(struct column_choice *choice, const char *title)
{
    ARRAY_EACH(known, choice->titles)
        if (strcmp(*known, title) == 0)
            return;
    *ARRAY_ADD(choice->titles) = copy_text(title);
}

/* From 1, or 0 if no word names it. */
static uint32_t place_of(struct column_choice *choice, const struct column *column)
{
    uint32_t place = 0;
    for (uint32_t i = choice->words.count; i-- > 0;) {
        const char *word = choice->words.items[i];
        if (is_title(word, column->title) ||
            (column->kind == COLUMN_NAME && strcasecmp(word, "name") == 0)) {
            choice->is_found[i] = true;
            place = i + 1;
        }
    }
    return place;
}

void column_choice_apply(struct column_choice *choice, struct table *table)
{
    if (!choice->words.count)
        return;
    struct column *name = NULL;
    uint32_t last_figure = 0;
    ARRAY_EACH(column, table->columns) {
        column->place = 2 * place_of(choice, column);
        column->need = NEED_ALWAYS;
        if (column->kind == COLUMN_NAME) {
            name = column;
            continue;
        }
        note_title(choice, column->title);
        column->width = column->place ? column->width : 0;
        if (column->kind == COLUMN_FIGURE && column->place > last_figure)
            last_figure = column->place;
    }
    if (name && !name->place)
        name->place = last_figure + 1;
}
