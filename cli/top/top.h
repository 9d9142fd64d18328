/* The parts of treeprof top: its data, its rows, its keys and its screen. */
#ifndef CLI_TOP_TOP_H
#define CLI_TOP_TOP_H

#include "report/model/functions.h"
#include "report/model/marks.h"
#include "report/read/store/store.h"

#include <wchar.h>

/* Nodes and symbols keep their numbers from one refresh to the next, so the view can follow. */
struct top_data {
    string_list paths;
    struct symbolizer *symbolizer;
    struct profile profile; /* Its processes are those of the last refresh. */
    struct thread totals;   /* All threads. */
    struct thread interval; /* The same nodes, since the refresh before. */
    uint64_t interval_ns;   /* 0 until there have been two refreshes. */
    uint64_t read_at_ns;
    bool running;
    uint32_t whole_flags; /* profile_flags */
};

/* On failure the data stay as they were. */
bool top_data_read(struct top_data *data, struct error *error);
void top_data_free(struct top_data *data);
uint64_t top_now_ns(void);

enum top_page {
    PAGE_TREE,
    PAGE_FUNCTIONS,
    PAGE_CALLS /* The callers and callees of one function. */
};

enum top_order {
    ORDER_TOTAL,
    ORDER_SELF,
    ORDER_CALLS,
    ORDER_NAME,
    ORDERS
};

enum top_role {
    ROLE_NODE,
    ROLE_FUNCTION,
    ROLE_CALLER,
    ROLE_CALLEE
};

enum top_folding {
    FOLDING_UNDECIDED, /* Opens once it is hot. */
    FOLDING_OPEN,
    FOLDING_CLOSED
};

struct top_row {
    enum top_role role;
    uint32_t item; /* A node for ROLE_NODE, else a symbol. */
    uint32_t depth;
    uint32_t flags;
    bool has_children;
    uint64_t total, calls;
    uint64_t self, self_cpu_ns, hooks_ns, wall_ns, wait_ns; /* Not for a caller or callee. */
};

/* What the user looks at. It outlives the rows. */
struct top_place {
    enum top_page page;
    uint32_t subject; /* The symbol of PAGE_CALLS. */
    enum top_role role;
    uint32_t item; /* With `role`, the selected row; NO_NODE for the first. */
};

typedef ARRAY(struct top_row) top_row_list;

struct top {
    struct top_data data;
    struct metric metric;
    struct top_place place;
    ARRAY(struct top_place) history;
    ARRAY(uint8_t) folding; /* enum top_folding, for each node. */
    enum top_order order;
    bool show_interval, full_names, paused, show_help, typing;
    char search[128];
    struct error message; /* Shown until the next key. */

    top_row_list rows;
    uint32_t cursor, first_shown, page_height;
    uint64_t whole; /* What 100% stands for. */
};

static inline const struct thread *top_tree(const struct top *top)
{
    return top->show_interval ? &top->data.interval : &top->data.totals;
}

static inline uint32_t top_row_symbol(const struct top *top, const struct top_row *row)
{
    return row->role == ROLE_NODE ? top_tree(top)->nodes.items[row->item].symbol : row->item;
}

/* Makes the rows anew, and puts the cursor on the place's row. */
void top_rows_build(struct top *top);
/* The page's rows as if every node were open; free its items. */
top_row_list top_rows_unfolded(struct top *top);
/* Safe on a terminal; free it. */
char *top_row_label(const struct top *top, const struct top_row *row, bool full);

/* False if the key ends the command. `is_function` tells ncurses' KEY_ codes from characters. */
bool top_handle_key(struct top *top, wint_t key, bool is_function);

bool top_screen_open(struct error *error);
void top_screen_draw(struct top *top);
void top_screen_close(void);

#endif
