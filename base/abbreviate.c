#include "base/abbreviate.h"

#include "base/name_parts.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

#define DOTS "..."

enum {
    DOTS_WIDTH = 3,
    LEGIBLE_PART = 12, /* Fewer parts are kept before any gets less than this. */
    LONGEST_WORD = 8
};

/* What becomes of one part. */
struct choice {
    size_t width;
    size_t room;         /* 0 if it is left out. */
    uint32_t differs_at; /* The last byte at which it parts from another name, plus one; or 0. */
};

struct name {
    const char *text;
    name_part_list parts;
    uint32_t *order; /* Of the parts: each name on the path in turn, the nearest first. */
    struct choice *choices;
};

static int compare_numbers(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int nearest_first(const void *left, const void *right, void *context)
{
    const struct name_part *parts = context;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    int order = compare_numbers(parts[i].distance, parts[j].distance);
    order = order ? order : compare_numbers(parts[i].role, parts[j].role);
    return order ? order : compare_numbers(j, i);
}

static struct name name_open(const char *text)
{
    struct name name = {.text = text, .parts = name_parts(text)};
    name.order = allocate(name.parts.count, sizeof *name.order);
    name.choices = allocate(name.parts.count, sizeof *name.choices);
    for (uint32_t i = 0; i < name.parts.count; i++) {
        char *part = format_text("%.*s", (int)name.parts.items[i].length, name.parts.items[i].text);
        name.choices[i].width = text_width(part);
        name.order[i] = i;
        free(part);
    }
    qsort_r(name.order, name.parts.count, sizeof *name.order, nearest_first, name.parts.items);
    return name;
}

static void name_close(struct name *name)
{
    free(name->parts.items);
    free(name->order);
    free(name->choices);
}

/* Where two names first differ: a place in their `order`, then a byte of that part. */
typedef uint64_t parting;

static parting find_parting(const struct name *a, const struct name *b, int *order)
{
    uint32_t place = 0;
    for (; place < a->parts.count && place < b->parts.count; place++) {
        const struct name_part *x = &a->parts.items[a->order[place]];
        const struct name_part *y = &b->parts.items[b->order[place]];
        uint32_t at = 0;
        while (at < x->length && at < y->length && x->text[at] == y->text[at])
            at++;
        *order = at < x->length && at < y->length ? x->text[at] - y->text[at]
                                                  : compare_numbers(x->length, y->length);
        if (*order)
            return (uint64_t)place << 32 | at;
    }
    *order = compare_numbers(a->parts.count, b->parts.count);
    return (uint64_t)place << 32;
}

static int by_parts(const void *left, const void *right, void *context)
{
    const struct name *names = context;
    int order;
    find_parting(&names[*(const uint32_t *)left], &names[*(const uint32_t *)right], &order);
    return order;
}

static void note_parting(struct name *name, parting where)
{
    if (where >> 32 >= name->parts.count)
        return;
    struct choice *choice = &name->choices[name->order[where >> 32]];
    if ((uint32_t)where >= choice->differs_at)
        choice->differs_at = (uint32_t)where + 1;
}

/*
 * Among sorted names, two part at the earliest parting of the neighbours between them. So a stack
 * of rising partings holds all at which a name parts from those before it.
 */
static void find_differences(struct name *names, uint32_t count)
{
    uint32_t *sorted = allocate(count, sizeof *sorted);
    parting *stack = allocate(count, sizeof *stack);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = i;
    qsort_r(sorted, count, sizeof *sorted, by_parts, names);
    for (int backwards = 0; backwards < 2; backwards++) {
        for (uint32_t i = 1, height = 0; i < count; i++) {
            struct name *name = &names[sorted[backwards ? count - 1 - i : i]];
            int order;
            parting where =
                find_parting(name, &names[sorted[backwards ? count - i : i - 1]], &order);
            while (height && stack[height - 1] >= where)
                height--;
            stack[height++] = where;
            for (uint32_t level = 0; level < height; level++)
                note_parting(name, stack[level]);
        }
    }
    free(stack);
    free(sorted);
}

static size_t word_start(const char *text, size_t at)
{
    while (at && ((uint8_t)text[at] & 0xc0) == 0x80)
        at--;
    for (size_t start = at; start > 0 && at - start <= LONGEST_WORD; start--) {
        uint8_t before = (uint8_t)text[start - 1];
        if (before < 0x80 &&
            (!isalnum(before) || (islower(before) && isupper((uint8_t)text[start]))))
            return start;
    }
    return at;
}

static size_t width_between(const char *text, size_t from, size_t to)
{
    return text_width(text + from) - text_width(text + to);
}

/* Keeps the start of a part, and the word in which it last differs from another. Free it. */
static char *cut_part(const struct name_part *part, const struct choice *choice)
{
    char *text = format_text("%.*s", (int)part->length, part->text);
    size_t at = choice->differs_at ? choice->differs_at - 1 : 0, room = choice->room;
    if (choice->width <= room || room < 3 * DOTS_WIDTH ||
        width_between(text, 0, at) + 2 + DOTS_WIDTH <= room) {
        text_fit(text, room);
        return text;
    }
    size_t from = word_start(text, at), least_head = DOTS_WIDTH + (room - 2 * DOTS_WIDTH) / 3;
    if (text_width(text + from) > room - least_head &&
        width_between(text, from, at) + 1 + DOTS_WIDTH > room - least_head)
        for (from = at; ((uint8_t)text[from] & 0xc0) == 0x80;)
            from--;
    char *tail = copy_text(text + from);
    text_fit(tail, room - least_head);
    text_fit(text, room - text_width(tail));
    char *both = format_text("%s%s", text, tail);
    free(text);
    free(tail);
    return both;
}

/* Adds up the width, and writes too unless `out` is NULL. */
struct writer {
    char *out;
    size_t width;
};

static void put(struct writer *writer, const char *text, size_t length, size_t width)
{
    if (writer->out)
        writer->out = mempcpy(writer->out, text, length);
    writer->width += width;
}

static void put_part(struct writer *writer, const struct name_part *part,
                     const struct choice *choice)
{
    char *text = writer->out ? cut_part(part, choice) : NULL;
    put(writer, text, text ? strlen(text) : 0,
        choice->room < choice->width ? choice->room : choice->width);
    free(text);
}

/*
 * Dots stand for each run of scopes or of names that is left out. For the outermost scopes a bare
 * `::` does, and in a path nothing.
 */
static size_t write_name(const struct name *name, struct writer writer)
{
    const struct name_part *parts = name->parts.items;
    bool starts_name = true, is_path = parts[name->order[name->parts.count - 1]].distance > 0;
    for (uint32_t i = 0; i < name->parts.count; i++) {
        bool has_joint = true;
        if (name->choices[i].room) {
            put_part(&writer, &parts[i], &name->choices[i]);
        } else {
            bool is_scope = name->choices[parts[i].function].room;
            while (i + 1 < name->parts.count && !name->choices[i + 1].room &&
                   (is_scope ? !part_ends_name(&parts[i])
                             : !name->choices[parts[i + 1].function].room))
                i++;
            if (!is_scope || !starts_name || parts[i].text[parts[i].length] != ':')
                put(&writer, DOTS, DOTS_WIDTH, DOTS_WIDTH);
            else
                has_joint = !is_path;
        }
        if (has_joint)
            put(&writer, parts[i].text + parts[i].length, parts[i].joint, parts[i].joint);
        starts_name = part_ends_name(&parts[i]) || parts[i].role == PART_LEAD;
    }
    return writer.width;
}

static bool fits(const struct name *name, size_t room)
{
    return write_name(name, (struct writer){0}) <= room;
}

/* Keeps the name's own function, and the differing parts from place `first` of its order on. */
static void keep_telling(struct name *name, uint32_t first, size_t room_of_each)
{
    for (uint32_t i = 0; i < name->parts.count; i++)
        name->choices[i].room = 0;
    for (uint32_t place = 0; place < name->parts.count; place++) {
        uint32_t i = name->order[place];
        const struct name_part *part = &name->parts.items[i];
        if ((!part->distance && part->role <= PART_LAMBDA) ||
            (place >= first && name->choices[i].differs_at))
            name->choices[i].room = name->choices[part->function].room = room_of_each;
    }
}

/* The last difference is the one from the most similar name, so it goes last. */
static void squeeze(struct name *name, size_t room)
{
    uint32_t last = name->parts.count - 1, first = 0;
    while (last && !name->choices[name->order[last]].differs_at)
        last--;
    for (keep_telling(name, first, LEGIBLE_PART); first < last && !fits(name, room);)
        keep_telling(name, ++first, LEGIBLE_PART);
    size_t low = DOTS_WIDTH + 1, high = room;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        keep_telling(name, first, middle);
        if (fits(name, room))
            low = middle;
        else
            high = middle - 1;
    }
    keep_telling(name, first, low);
}

/* The order in which spare room is spent. */
enum filling {
    FILL_OWN_CLASS,
    FILL_CALLERS,
    FILL_LIBRARY,
    FILL_OUTER,
    FILL_REST
};

static enum filling filling_of(const struct name_part *part)
{
    if (part->role > PART_CLASS)
        return part->role == PART_OUTER ? FILL_OUTER : FILL_REST;
    if (!part->distance)
        return FILL_OWN_CLASS;
    return part->is_library ? FILL_LIBRARY : FILL_CALLERS;
}

/* Returns whether there was room for all of it. A class or a function is still of use if cut. */
static bool add_part(struct name *name, uint32_t index, size_t room)
{
    struct choice *choice = &name->choices[index];
    choice->room = choice->width + 1;
    size_t width = write_name(name, (struct writer){0});
    if (width <= room)
        return true;
    bool may_cut =
        name->parts.items[index].role <= PART_CLASS && choice->width >= width - room + LEGIBLE_PART;
    choice->room = may_cut ? choice->width - (width - room) : 0;
    return false;
}

static void fill(struct name *name, size_t room)
{
    for (enum filling step = 0; step <= FILL_REST; step++) {
        for (uint32_t place = 0; place < name->parts.count; place++) {
            uint32_t i = name->order[place];
            if (filling_of(&name->parts.items[i]) == step && !name->choices[i].room &&
                !add_part(name, i, room))
                return;
        }
    }
}

static char *fit_name(struct name *name, size_t room)
{
    keep_telling(name, 0, SIZE_MAX);
    if (fits(name, room))
        fill(name, room);
    else
        squeeze(name, room);
    char *text = allocate(strlen(name->text) + 2 * DOTS_WIDTH * (size_t)name->parts.count + 1, 1);
    write_name(name, (struct writer){.out = text});
    text_fit(text, room);
    return text;
}

struct entry {
    struct abbreviation *wanted;
    struct name *name;
};

static const char *shown(const struct entry *entry)
{
    return entry->wanted->result ? entry->wanted->result : entry->wanted->text;
}

static int by_result_and_text(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    int order = strcmp(shown(a), shown(b));
    return order ? order : strcmp(a->wanted->text, b->wanted->text);
}

static void add_number(struct entry *entry, size_t number)
{
    struct abbreviation *wanted = entry->wanted;
    char *suffix = format_text(" #%zu", number);
    if (wanted->result && wanted->room > strlen(suffix)) {
        char *text = fit_name(entry->name, wanted->room - strlen(suffix));
        free(wanted->result);
        wanted->result = format_text("%s%s", text, suffix);
        free(text);
    }
    free(suffix);
}

static void number_alike(struct entry *entries, size_t count)
{
    qsort(entries, count, sizeof *entries, by_result_and_text);
    for (size_t first = 0, end, number = 0; first < count; first = end) {
        for (end = first + 1; end < count && !strcmp(shown(&entries[first]), shown(&entries[end]));)
            end++;
        for (size_t i = first; entries[first].name != entries[end - 1].name && i < end; i++) {
            number += i == first || entries[i].name != entries[i - 1].name;
            add_number(&entries[i], number);
        }
    }
}

void abbreviate_all(struct abbreviation *names, size_t count)
{
    bool any_too_long = false;
    for (size_t i = 0; i < count; i++) {
        names[i].result = NULL;
        any_too_long |= text_width(names[i].text) > names[i].room;
    }
    if (!any_too_long)
        return;
    struct entry *entries = allocate(count, sizeof *entries);
    for (size_t i = 0; i < count; i++)
        entries[i].wanted = &names[i];
    qsort(entries, count, sizeof *entries, by_result_and_text);
    struct name *distinct = allocate(count, sizeof *distinct);
    uint32_t found = 0;
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        if (!found || strcmp(distinct[found - 1].text, entry->wanted->text) != 0)
            distinct[found++] = name_open(entry->wanted->text);
        entry->name = &distinct[found - 1];
    }
    find_differences(distinct, found);
    for (struct entry *entry = entries; entry < entries + count; entry++)
        if (text_width(entry->wanted->text) > entry->wanted->room)
            entry->wanted->result = fit_name(entry->name, entry->wanted->room);
    number_alike(entries, count);
    for (uint32_t i = 0; i < found; i++)
        name_close(&distinct[i]);
    free(distinct);
    free(entries);
}

char *abbreviate(const char *text, size_t room)
{
    struct abbreviation name = {text, room, NULL};
    abbreviate_all(&name, 1);
    return name.result ? name.result : copy_text(text);
}
