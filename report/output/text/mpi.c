/* Each rank's share of time in MPI, and the calls at which ranks wait for one another. */
#include "report/model/mpi.h"
#include "report/model/children.h"
#include "report/output/text/row.h"
#include "report/output/text/summary/parts.h"

#include <stdlib.h>

enum {
    USUAL_RANKS = 16,
    USUAL_PATHS = 20,
    PARTS_OF_A_SHARE = 1000000
};

static struct figure share_of(const struct mpi_rank *rank)
{
    return figure_percent(rank->thread_ns, rank->wall_ns);
}

/* The highest share first. Free it. */
static uint32_t *order_ranks(const struct mpi_account *account)
{
    uint32_t count = account->ranks.count, *order = allocate(count, sizeof *order);
    uint64_t *shares = allocate(count, sizeof *shares);
    for (uint32_t i = 0; i < count; i++) {
        const struct mpi_rank *rank = &account->ranks.items[i];
        order[i] = i;
        shares[i] = (uint64_t)((__uint128_t)rank->thread_ns * PARTS_OF_A_SHARE /
                               (rank->wall_ns ? rank->wall_ns : 1));
    }
    sort_by_value(order, count, shares);
    free(shares);
    return order;
}

static struct mpi_rank sum_ranks(const struct mpi_account *account)
{
    struct mpi_rank sum = {0};
    ARRAY_EACH(rank, account->ranks) {
        sum.thread_ns = add_saturating(sum.thread_ns, rank->thread_ns);
        sum.wall_ns = add_saturating(sum.wall_ns, rank->wall_ns);
    }
    return sum;
}

static struct figure rank_of(const struct process *process)
{
    struct figure name;
    if (process->rank < 0)
        snprintf(name.text, sizeof name.text, "pid %u", process->pid);
    else
        snprintf(name.text, sizeof name.text, "rank %d", (int)process->rank);
    return name;
}

/* As `41.0% of the ranks' time, from 12.0% on rank 2 to 60.1% on rank 0`. Free it. */
static char *describe_shares(const struct mpi_account *account)
{
    struct mpi_rank sum = sum_ranks(account);
    if (account->ranks.count == 1)
        return format_text("%s of the time", share_of(&sum).text);
    uint32_t *order = order_ranks(account);
    const struct mpi_rank *most = &account->ranks.items[order[0]];
    const struct mpi_rank *least = &account->ranks.items[order[account->ranks.count - 1]];
    free(order);
    return format_text("%s of the ranks' time, from %s on %s to %s on %s", share_of(&sum).text,
                       share_of(least).text, rank_of(least->process).text, share_of(most).text,
                       rank_of(most->process).text);
}

static struct figure waiting_of(struct view *view, uint64_t ns)
{
    return ns ? view_marked(view, MARK_ESTIMATE, figure_time(ns)) : (struct figure){""};
}

static void add_figures(struct view *view, struct table *table, const struct mpi_figures *figures)
{
    table_cell(table, "time", COLUMN_FIGURE, NEED_ALWAYS, figure_time(figures->ns).text);
    table_cell(table, "waiting", COLUMN_FIGURE, NEED_ALWAYS,
               waiting_of(view, figures->waiting_ns).text);
    table_cell(table, "calls", COLUMN_FIGURE, NEED_USUAL, figure_count(figures->calls).text);
    table_cell(table, "bytes", COLUMN_FIGURE, NEED_EXTRA,
               figures->bytes ? figure_bytes(figures->bytes).text : "");
}

static void add_rank(struct view *view, struct table *table, const struct mpi_rank *rank)
{
    char *name = process_label(view->profile, rank->process, view->name_style);
    table_row(table, 0, view_colour(view, rank->thread_ns, rank->wall_ns));
    table_cell(table, "%", COLUMN_FIGURE, NEED_ALWAYS, share_of(rank).text);
    add_figures(view, table, &rank->figures);
    table_cell(table, "wall", COLUMN_FIGURE, NEED_USUAL, figure_time(rank->wall_ns).text);
    table_cell(table, "process", COLUMN_NAME, NEED_ALWAYS, name);
    view_link_process(view, table, rank->process);
    free(name);
}

/* Of too many ranks, both ends matter: those that are least in MPI hold the others up. */
static void print_ranks(struct view *view, const struct mpi_account *account)
{
    uint32_t limit = view->options->limit == NO_LIMIT ? USUAL_RANKS : view->options->limit;
    uint32_t count = account->ranks.count, hidden = limit && count > limit ? count - limit : 0;
    uint32_t *order = order_ranks(account);
    struct table table = {0};
    for (uint32_t i = 0; i < count - hidden; i++) {
        uint32_t place = i < (limit + 1) / 2 ? i : i + hidden;
        add_rank(view, &table, &account->ranks.items[hidden ? order[place] : i]);
        if (hidden && i + 1 == (limit + 1) / 2)
            table_remark(&table, 0, format_text("and %u more (--limit 0)", hidden));
    }
    view_print_table(view, &table);
    free(order);
}

/* Waiting, unless there is none or --metric asks for another. */
static uint64_t weight_of(const struct view *view, const struct mpi_account *account,
                          const struct mpi_figures *figures)
{
    const char *metric = view->options->metric ? view->chosen.name : "";
    if (view->options->metric && view->chosen.kind == METRIC_CALLS)
        return figures->calls;
    if (strcmp(metric, metric_table[METRIC_MPI_BYTES].name) == 0)
        return figures->bytes;
    return *metric || !account->all.waiting_ns ? figures->ns : figures->waiting_ns;
}

/* Time decides between paths of equal weight. Free it. */
static uint32_t *order_paths(const struct view *view, const struct mpi_account *account)
{
    uint32_t count = account->paths.count, *by_time = allocate(count, sizeof *by_time);
    uint32_t *order = allocate(count, sizeof *order);
    uint64_t *values = allocate(count, sizeof *values);
    for (uint32_t i = 0; i < count; i++) {
        order[i] = by_time[i] = i;
        values[i] = account->paths.items[i].figures.ns;
    }
    sort_by_value(by_time, count, values);
    for (uint32_t i = 0; i < count; i++)
        values[i] = weight_of(view, account, &account->paths.items[by_time[i]].figures);
    sort_by_value(order, count, values);
    for (uint32_t i = 0; i < count; i++)
        order[i] = by_time[order[i]];
    free(by_time);
    free(values);
    return order;
}

static void add_path(struct view *view, struct table *table, const struct mpi_account *account,
                     const struct mpi_path *path)
{
    uint64_t weight = weight_of(view, account, &path->figures);
    uint64_t whole = weight_of(view, account, &account->all);
    char *name = view_path(view, &account->tree, path->node);
    table_row(table, 0, view_colour(view, weight, whole));
    table_cell(table, "%", COLUMN_FIGURE, NEED_ALWAYS, figure_percent(weight, whole).text);
    add_figures(view, table, &path->figures);
    if (account->ranks.count > 1) {
        table_cell(table, "min", COLUMN_FIGURE, NEED_LEAST, figure_time(path->min_ns).text);
        table_cell(table, "mean", COLUMN_FIGURE, NEED_LEAST,
                   figure_time(path->figures.ns / account->ranks.count).text);
        table_cell(table, "max", COLUMN_FIGURE, NEED_LEAST, figure_time(path->max_ns).text);
        table_cell(table, "late", COLUMN_FIGURE, NEED_USUAL,
                   path->late ? rank_of(path->late).text : "");
    }
    table_cell(table, "call", COLUMN_NAME, NEED_ALWAYS, name);
    table_link_path(table, &account->tree, path->node);
    free(name);
}

static void print_paths(struct view *view, const struct mpi_account *account)
{
    uint32_t limit = view->options->limit == NO_LIMIT ? USUAL_PATHS : view->options->limit;
    uint32_t *order = order_paths(view, account), shown = 0;
    struct table table = {.has_symbols = true};
    for (; shown < account->paths.count && view_within(shown, limit); shown++)
        add_path(view, &table, account, &account->paths.items[order[shown]]);
    if (shown < account->paths.count)
        table_remark(&table, 0,
                     format_text("and %u more (--limit 0)", account->paths.count - shown));
    view_print_table(view, &table);
    free(order);
}

static void print_account(struct view *view, const struct mpi_account *account)
{
    char *shares = describe_shares(account);
    view_print(view, "MPI took %s. MPI_Init and MPI_Finalize are %s of that.", shares,
               figure_percent(account->start_and_end_ns, account->all.ns).text);
    free(shares);
    fputc('\n', view->out);
    print_ranks(view, account);
    fputc('\n', view->out);
    bool by_waiting = !view->options->metric && account->all.waiting_ns;
    view_print(view, by_waiting ? "Where ranks wait for one another: the time beyond what the "
                                  "quickest rank, or a network, would need."
                                : "The calls:");
    fputc('\n', view->out);
    print_paths(view, account);
}

bool view_mpi(struct view *view, struct error *error)
{
    (void)error;
    struct mpi_account account = mpi_account_of(view->profile);
    view_heading(view);
    fputc('\n', view->out);
    if (account.ranks.count)
        print_account(view, &account);
    else
        view_print(view, "No MPI call was recorded, or the filters leave none.");
    mpi_account_free(&account);
    return true;
}

bool check_mpi(struct view *view, struct error *error)
{
    return view->recorded[METRIC_MPI_NS] ||
           fail(error, "this profile has no MPI calls; record it with: "
                       "mpirun treeprof run --with mpi");
}

static void summarise_account(struct summary *summary, const struct mpi_account *account)
{
    const struct mpi_path *longest = account->paths.items;
    ARRAY_EACH(path, account->paths)
        longest = path->figures.waiting_ns > longest->figures.waiting_ns ? path : longest;
    char *shares = describe_shares(account);
    summary_say(summary, "MPI: %s.", shares);
    free(shares);
    if (longest->figures.waiting_ns) {
        struct view *view = summary->view;
        char *name =
            node_label(view->profile, &account->tree.nodes.items[longest->node], view->name_style);
        summary_say(summary, "Ranks wait longest at %s: %s in all%s%s.", name,
                    waiting_of(view, longest->figures.waiting_ns).text,
                    longest->late ? ", for " : "",
                    longest->late ? rank_of(longest->late).text : "");
        free(name);
    }
    struct mpi_rank sum = sum_ranks(account);
    double share = sum.wall_ns ? (double)sum.thread_ns / (double)sum.wall_ns : 0;
    /* More than the share, which also counts towards the advice on waits of unknown cause. */
    summary_suggest(summary, WEIGHT_ASKED_FOR + share, "see where the ranks wait", "--view mpi");
}

void summarise_mpi(struct summary *summary)
{
    if (!summary->view->recorded[METRIC_MPI_NS])
        return;
    struct mpi_account account = mpi_account_of(summary->view->profile);
    if (account.ranks.count)
        summarise_account(summary, &account);
    mpi_account_free(&account);
}
