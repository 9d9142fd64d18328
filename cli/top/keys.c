/* What each key of treeprof top does. */
#include "cli/top/top.h"

#include <limits.h>
#include <ncurses.h>
#include <stdlib.h>
#include <wctype.h>

enum {
    ESCAPE = 27,
    RUB_OUT = 127
};

static const struct top_row *selected(const struct top *top)
{
    return top->cursor < top->rows.count ? &top->rows.items[top->cursor] : NULL;
}

static void select_row(struct top *top, const struct top_row *row)
{
    top->place.role = row->role;
    top->place.item = row->item;
}

static void move_by(struct top *top, int64_t steps)
{
    if (top->rows.count == 0)
        return;
    int64_t target = top->cursor + steps, last = top->rows.count - 1;
    target = target > last ? last : target;
    top->cursor = target < 0 ? 0 : (uint32_t)target;
    select_row(top, selected(top));
}

static void go_back(struct top *top)
{
    if (top->history.count > 0)
        top->place = top->history.items[--top->history.count];
}

static void show_calls(struct top *top)
{
    const struct top_row *row = selected(top);
    if (!row || (top->place.page == PAGE_CALLS && row->role == ROLE_FUNCTION))
        return;
    uint32_t symbol = top_row_symbol(top, row);
    *ARRAY_ADD(top->history) = top->place;
    top->place = (struct top_place){PAGE_CALLS, symbol, ROLE_FUNCTION, symbol};
}

static void switch_page(struct top *top)
{
    enum top_page page = top->place.page == PAGE_FUNCTIONS ? PAGE_TREE : PAGE_FUNCTIONS;
    top->history.count = 0;
    top->place = (struct top_place){.page = page, .item = NO_NODE};
}

static void expand(struct top *top, bool toggle)
{
    const struct top_row *row = selected(top);
    if (!row || row->role != ROLE_NODE) {
        show_calls(top);
        return;
    }
    uint8_t *folding = &top->folding.items[row->item];
    *folding = toggle && *folding == FOLDING_OPEN ? FOLDING_CLOSED : FOLDING_OPEN;
}

static void collapse(struct top *top)
{
    const struct top_row *row = selected(top);
    if (!row || row->role != ROLE_NODE) {
        go_back(top);
        return;
    }
    uint32_t parent = top_tree(top)->nodes.items[row->item].parent;
    if (row->has_children && top->folding.items[row->item] == FOLDING_OPEN)
        top->folding.items[row->item] = FOLDING_CLOSED;
    else if (parent != NO_NODE)
        top->place.item = parent;
}

static void fold_subtree(struct top *top, enum top_folding folding)
{
    const struct top_row *row = selected(top);
    if (!row || row->role != ROLE_NODE)
        return;
    top_row_list all = top_rows_unfolded(top);
    bool inside = false;
    ARRAY_EACH(each, all) {
        inside = each->item == row->item || (inside && each->depth > row->depth);
        if (inside)
            top->folding.items[each->item] = (uint8_t)folding;
    }
    free(all.items);
}

static void reveal(struct top *top, const struct top_row *row)
{
    select_row(top, row);
    if (row->role != ROLE_NODE)
        return;
    const struct node *nodes = top_tree(top)->nodes.items;
    for (uint32_t node = nodes[row->item].parent; node != NO_NODE; node = nodes[node].parent)
        top->folding.items[node] = FOLDING_OPEN;
}

static bool row_matches(const struct top *top, const struct top_row *row)
{
    char *label = top_row_label(top, row, true);
    bool matches = strcasestr(label, top->search) != NULL;
    free(label);
    return matches;
}

/* Also looks inside closed nodes, and wraps around. */
static void find_next(struct top *top, bool backwards)
{
    const struct top_row *row = selected(top);
    if (!row || !top->search[0])
        return;
    top_row_list all = top_rows_unfolded(top);
    uint32_t at = 0, tried = 0;
    while (at < all.count && (all.items[at].role != row->role || all.items[at].item != row->item))
        at++;
    for (; tried < all.count; tried++) {
        at = (backwards ? at + all.count - 1 : at + 1) % all.count;
        if (row_matches(top, &all.items[at]))
            break;
    }
    if (tried < all.count)
        reveal(top, &all.items[at]);
    else
        fail(&top->message, "No name contains '%s'", top->search);
    free(all.items);
}

static void next_metric(struct top *top)
{
    metric_list metrics = metrics_available(&top->data.profile);
    uint32_t next = 0;
    for (uint32_t i = 0; i < metrics.count; i++) {
        if (metrics.items[i].kind == top->metric.kind &&
            strcmp(metrics.items[i].name, top->metric.name) == 0)
            next = (i + 1) % metrics.count;
    }
    if (metrics.count > 0)
        top->metric = metrics.items[next];
    free(metrics.items);
}

static void toggle_interval(struct top *top)
{
    if (top->show_interval || top->data.running || top->data.interval_ns)
        top->show_interval = !top->show_interval;
    else
        fail(&top->message, "Only a running program has intervals");
}

static void type_character(struct top *top, wint_t character)
{
    char bytes[MB_LEN_MAX];
    size_t used = strlen(top->search);
    size_t length = wcrtomb(bytes, (wchar_t)character, &(mbstate_t){0});
    if (!iswprint(character) || length >= sizeof top->search - used)
        return;
    memcpy(top->search + used, bytes, length);
    top->search[used + length] = '\0';
}

static void erase_character(struct top *top)
{
    size_t used = strlen(top->search);
    while (used > 0 && (top->search[--used] & 0xc0) == 0x80)
        continue;
    top->search[used] = '\0';
}

static void edit_search(struct top *top, wint_t character)
{
    if (character == '\n' || character == ESCAPE)
        top->typing = false;
    if (character == '\n') {
        find_next(top, false);
        top_rows_build(top);
    } else if (character == RUB_OUT) {
        erase_character(top);
    } else {
        type_character(top, character);
    }
}

/* The character that stands for a key: arrows are vi's letters. */
static wint_t plain_key(wint_t key, bool is_function)
{
    static const wint_t pairs[][2] = {{KEY_UP, 'k'},     {KEY_DOWN, 'j'},         {KEY_LEFT, 'h'},
                                      {KEY_RIGHT, 'l'},  {KEY_PPAGE, 'u'},        {KEY_NPAGE, 'd'},
                                      {KEY_HOME, 'g'},   {KEY_END, 'G'},          {KEY_F(1), '?'},
                                      {KEY_ENTER, '\n'}, {KEY_BACKSPACE, RUB_OUT}};
    if (!is_function)
        return key == '\b' ? RUB_OUT : key;
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (pairs[i][0] == key)
            return pairs[i][1];
    }
    return 0;
}

static bool handle_motion(struct top *top, wint_t key)
{
    const struct {
        wint_t key;
        int64_t steps;
    } motions[] = {{'k', -1},
                   {'j', 1},
                   {'u', -(int64_t)top->page_height},
                   {'d', top->page_height},
                   {'g', -(int64_t)top->rows.count},
                   {'G', top->rows.count}};
    for (size_t i = 0; i < COUNT_OF(motions); i++) {
        if (motions[i].key == key) {
            move_by(top, motions[i].steps);
            return true;
        }
    }
    return false;
}

static void handle_command(struct top *top, wint_t key)
{
    switch (key) {
    case '\n':
    case ' ':
    case 'l':
        expand(top, key != 'l');
        break;
    case 'h':
        collapse(top);
        break;
    case 'e':
    case 'E':
        fold_subtree(top, key == 'e' ? FOLDING_OPEN : FOLDING_CLOSED);
        break;
    case 'c':
        show_calls(top);
        break;
    case RUB_OUT:
    case ESCAPE:
        go_back(top);
        break;
    case '\t':
    case 'f':
        switch_page(top);
        break;
    case 's':
        top->order = (top->order + 1) % ORDERS;
        break;
    case 'm':
        next_metric(top);
        break;
    case 'i':
        toggle_interval(top);
        break;
    case 'n':
    case 'N':
        find_next(top, key == 'N');
        break;
    case '/':
        top->typing = true;
        top->search[0] = '\0';
        break;
    case 'p':
        top->paused = !top->paused;
        break;
    case 'w':
        top->full_names = !top->full_names;
        break;
    default:
        top->show_help = key == '?';
    }
    top_rows_build(top);
}

bool top_handle_key(struct top *top, wint_t key, bool is_function)
{
    wint_t plain = plain_key(key, is_function);
    if (plain == 0)
        return true;
    top->message.text[0] = '\0';
    if (top->typing) {
        if (!is_function || !iswprint(plain))
            edit_search(top, plain);
    } else if (top->show_help) {
        top->show_help = false;
    } else if (plain == 'q') {
        return false;
    } else if (!handle_motion(top, plain)) {
        handle_command(top, plain);
    }
    return true;
}
