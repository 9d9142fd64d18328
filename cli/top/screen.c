/* Draws treeprof top with ncurses. */
#include "cli/top/top.h"

#include "base/abbreviate.h"
#include "base/text.h"
#include "report/model/caveats.h"
#include "report/model/endings.h"
#include "report/model/names.h"

#include <locale.h>
#include <ncurses.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LINES_ABOVE = 3,
    LINES_BELOW = 2,
    WIDE_SCREEN = 100, /* From here on there is room for CPU and wait. */
    COLOUR_PAIR_HOT = 1
};

static const char *const help[] = {
    "Up Down PgUp PgDn Home End   move (also k j u d g G)",
    "Right Left Enter             open, close or toggle a node (also l h Space)",
    "e E                          open or close all below it",
    "Tab f                        switch between the tree and the functions",
    "c                            callers and callees; there, Enter steps to one",
    "Backspace Esc                step back",
    "s                            sort by total, self, calls or name",
    "m                            next metric",
    "/ n N                        search names; next and previous match",
    "i                            totals, or the last interval",
    "p                            pause the display; the program runs on",
    "w                            whole or short C++ names",
    "q                            quit",
};

static SCREEN *screen;

bool top_screen_open(struct error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return fail(error, "top needs a terminal; in a script, use treeprof report");
    (void)setlocale(LC_CTYPE, "");
    screen = newterm(NULL, stdout, stdin);
    const char *addressing = screen ? tigetstr("cup") : NULL;
    if (!addressing) {
        top_screen_close();
        const char *type = getenv("TERM");
        return fail(error, "top can't draw on a terminal of type '%s'; set TERM", type ? type : "");
    }
    cbreak();
    noecho();
    curs_set(0);
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    set_escdelay(50);
    const char *no_colour = getenv("NO_COLOR");
    if (has_colors() && !(no_colour && *no_colour)) {
        start_color();
        use_default_colors();
        init_pair(COLOUR_PAIR_HOT, COLOR_RED, -1);
    }
    return true;
}

void top_screen_close(void)
{
    if (!screen)
        return;
    endwin();
    delscreen(screen);
    screen = NULL;
}

/* Fills one line with the text, which it frees. */
static void draw_line(int line, attr_t look, char *text)
{
    char *safe = text_printable(text, strlen(text));
    text_fit(safe, (size_t)COLS);
    attrset(look);
    mvhline(line, 0, ' ' | look, COLS);
    mvaddstr(line, 0, safe);
    free(safe);
    free(text);
}

static const char *state_of(const struct top *top)
{
    if (top->data.running)
        return top->paused ? "running, display paused" : "running";
    const char *state = "ended";
    ARRAY_EACH(process, top->data.profile.processes) {
        if (process_was_cut_short(process))
            return "incomplete";
        state = process->ending == ENDING_SNAPSHOT ? "snapshot" : state;
    }
    return state;
}

/* What `report` explains at length. */
static const char *caveat_of(const struct top *top)
{
    const struct profile *profile = &top->data.profile;
    if (profile_has_caveats(profile, CAVEAT_PARTIAL | CAVEAT_WARNINGS | CAVEAT_DROPPED))
        return " | has warnings: see treeprof report";
    return profile_has_caveats(profile, CAVEAT_MOSTLY_HOOKS)
               ? " | high hook cost: see treeprof report"
               : "";
}

static void draw_heading(const struct top *top)
{
    static const char *const pages[] = {"tree", "functions", "callers and callees"};
    static const char *const orders[] = {"total", "self", "calls", "name"};
    const struct profile *profile = &top->data.profile;
    char *who = profile->processes.count == 1
                    ? process_label(profile, profile->processes.items, NAME_FULL)
                    : format_text("%u processes", profile->processes.count);
    draw_line(0, A_BOLD,
              format_text("treeprof top | %s | %s%s", who, state_of(top), caveat_of(top)));
    struct figure whole = figure_marked_ascii(marks_of_self(&top->metric, top->data.whole_flags),
                                              figure_of(top->metric.unit, top->whole));
    char *period = top->show_interval
                       ? format_text("last %s", figure_time(top->data.interval_ns).text)
                       : copy_text("totals");
    draw_line(1, A_NORMAL,
              format_text("%s by %s | %s | %s %s", pages[top->place.page], orders[top->order],
                          period, top->metric.name, whole.text));
    free(period);
    free(who);
}

/* The figures of a row, or the titles of their columns. */
struct cells {
    struct figure total, percent, self, cpu, wait, calls;
};

/* All of a line but its name. Free it. */
static char *format_cells(const struct top *top, const struct cells *cells, uint32_t indent,
                          const char *prefix)
{
    int width = top->metric.unit == UNIT_COUNT ? 13 : 10;
    char times[96] = "";
    if (COLS >= WIDE_SCREEN && profile_has_times(&top->data.profile))
        (void)snprintf(times, sizeof times, " %10s %10s", cells->cpu.text, cells->wait.text);
    return format_text("%*s %6s %*s%s %13s  %*s%s", width, cells->total.text, cells->percent.text,
                       width, cells->self.text, times, cells->calls.text, (int)(2 * indent), "",
                       prefix);
}

static struct figure total_cell(const struct top *top, const struct top_row *row,
                                const struct metric *metric, uint64_t value)
{
    return figure_marked_ascii(marks_of_total(metric, row->flags, top->data.whole_flags),
                               figure_of(metric->unit, value));
}

static struct cells cells_of(const struct top *top, const struct top_row *row)
{
    static const struct metric cpu = {.kind = METRIC_CPU, .unit = UNIT_NANOSECONDS};
    static const struct metric wait = {.kind = METRIC_WAIT, .unit = UNIT_NANOSECONDS};
    const struct metric *metric = &top->metric;
    struct cells cells = {.total = total_cell(top, row, metric, row->total)};
    if (top->metric.kind != METRIC_PERCENTILE)
        cells.percent = figure_percent(row->total, top->whole);
    /* Nobody counted the calls of a function that only samples show. */
    uint32_t kind = top->data.profile.symbols.items[top_row_symbol(top, row)].kind;
    if (row->calls || kind != SYMBOL_SAMPLED)
        cells.calls = figure_marked_ascii(marks_of_calls(row->flags), figure_count(row->calls));
    if (row->role == ROLE_NODE || row->role == ROLE_FUNCTION) {
        unsigned marks = marks_of_self(metric, row->flags) |
                         marks_of_hooks(metric, row->self, row->self_cpu_ns, row->hooks_ns);
        cells.self = figure_marked_ascii(marks, figure_of(metric->unit, row->self));
        cells.cpu = total_cell(top, row, &cpu, row->wall_ns - row->wait_ns);
        if (profile_has_waits(&top->data.profile))
            cells.wait = total_cell(top, row, &wait, row->wait_ns);
    }
    return cells;
}

static const char *prefix_of(const struct top *top, const struct top_row *row)
{
    if (row->role == ROLE_CALLER)
        return "caller  ";
    if (row->role == ROLE_CALLEE)
        return "  callee  ";
    if (row->role == ROLE_FUNCTION)
        return top->place.page == PAGE_CALLS ? "> " : "";
    if (!row->has_children)
        return "  ";
    return top->folding.items[row->item] == FOLDING_OPEN ? "- " : "+ ";
}

static attr_t look_of(const struct top *top, uint32_t index)
{
    uint64_t total = top->rows.items[index].total;
    if (index == top->cursor)
        return A_REVERSE;
    if (total > top->whole / 4)
        return A_BOLD | COLOR_PAIR(COLOUR_PAIR_HOT);
    return total < top->whole / 40 ? A_DIM : A_NORMAL;
}

static void scroll_to_cursor(struct top *top)
{
    uint32_t height = LINES > LINES_ABOVE + LINES_BELOW ? LINES - LINES_ABOVE - LINES_BELOW : 1;
    uint32_t last_first = top->rows.count > height ? top->rows.count - height : 0;
    top->page_height = height;
    if (top->first_shown > last_first)
        top->first_shown = last_first;
    if (top->cursor < top->first_shown)
        top->first_shown = top->cursor;
    if (top->cursor >= top->first_shown + height)
        top->first_shown = top->cursor - height + 1;
}

static void draw_page(const struct top *top)
{
    /* Deep in a tree, the indentation slides left so that the selected name stays in sight. */
    uint32_t deepest = (uint32_t)COLS / 10, depth = top->rows.items[top->cursor].depth;
    uint32_t slide = depth > deepest ? depth - deepest : 0;
    uint32_t left = top->rows.count - top->first_shown;
    uint32_t count = left < top->page_height ? left : top->page_height;
    struct abbreviation *names = allocate(count, sizeof *names);
    string_list starts = {0}, labels = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct top_row *row = &top->rows.items[top->first_shown + i];
        struct cells cells = cells_of(top, row);
        uint32_t indent = row->depth > slide ? row->depth - slide : 0;
        /* Rows far below the selected one stop moving right, or they would lose their names. */
        bool is_far = indent > deepest;
        char *prefix = is_far ? format_text("%u> %s", row->depth, prefix_of(top, row))
                              : copy_text(prefix_of(top, row));
        const char *start =
            string_list_add(&starts, format_cells(top, &cells, is_far ? deepest : indent, prefix));
        names[i].text = string_list_add(&labels, top_row_label(top, row, top->full_names));
        names[i].room = less_or_zero((uint64_t)COLS, strlen(start));
        free(prefix);
    }
    abbreviate_all(names, count);
    for (uint32_t i = 0; i < count; i++) {
        draw_line(LINES_ABOVE + (int)i, look_of(top, top->first_shown + i),
                  format_text("%s%s", starts.items[i],
                              names[i].result ? names[i].result : names[i].text));
        free(names[i].result);
    }
    string_list_free(&starts);
    string_list_free(&labels);
    free(names);
}

static void draw_rows(struct top *top)
{
    static const struct cells titles = {{"total"}, {"%"}, {"self"}, {"cpu"}, {"wait"}, {"calls"}};
    draw_line(LINES_ABOVE - 1, A_UNDERLINE, format_cells(top, &titles, 0, "name"));
    if (top->rows.count == 0) {
        draw_line(
            LINES_ABOVE, A_NORMAL,
            copy_text(top->show_interval ? "Nothing in this interval." : "Nothing recorded."));
        return;
    }
    scroll_to_cursor(top);
    draw_page(top);
}

static void draw_footer(const struct top *top)
{
    if (top->rows.count > 0 && !top->show_help) {
        const struct top_row *row = &top->rows.items[top->cursor];
        char *label = top_row_label(top, row, true);
        char *location = symbol_location(&top->data.profile, top_row_symbol(top, row), NAME_FULL);
        draw_line(LINES - 2, A_BOLD, format_text("%s: %s", *location ? location : "?", label));
        free(location);
        free(label);
    }
    const char *keys =
        "q quit  ? help  Tab functions  c callers  s sort  m metric  / search  i interval";
    if (top->typing)
        draw_line(LINES - 1, A_NORMAL, format_text("/%s", top->search));
    else
        draw_line(LINES - 1, A_REVERSE, copy_text(top->message.text[0] ? top->message.text : keys));
}

void top_screen_draw(struct top *top)
{
    erase();
    draw_heading(top);
    if (top->show_help) {
        for (size_t i = 0; i < COUNT_OF(help); i++)
            draw_line(LINES_ABOVE + (int)i, A_NORMAL, copy_text(help[i]));
    } else {
        draw_rows(top);
    }
    draw_footer(top);
    refresh();
}
