#include "report/analysis/diff/grouping.h"

#include "report/analysis/diff/command_names.h"

#include <stdlib.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* A process, with texts from a table that both sides share. */
struct member {
    struct process process;
    enum side side;
    text_id group, command;
    uint32_t execution, executions; /* Of its command in its run: which one, and of how many. */
};

struct sorting {
    struct profile *sides;
    struct profile names;
    ARRAY(struct member) members;
};

static bool name_by_metadata(struct sorting *sorting, const struct diff *diff, struct error *error)
{
    const char *key = diff->settings.meta_key;
    char *none = format_text("[no %s]", key);
    bool has_key[SIDES] = {false};
    ARRAY_EACH(member, sorting->members) {
        const struct profile *profile = &sorting->sides[member->side];
        const char *value = none;
        ARRAY_EACH(pair, member->process.metadata)
            if (strcmp(profile_text(profile, pair->key), key) == 0)
                value = profile_text(profile, pair->value);
        has_key[member->side] |= value != none;
        member->group = profile_intern(&sorting->names, *value ? value : "''");
    }
    free(none);
    for (int side = 0; side < SIDES; side++)
        if (!has_key[side])
            return fail(error, "%s: no process has the metadata %s; record with --meta %s=VALUE",
                        diff->inputs[side], key, key);
    return true;
}

static bool same_run(const struct member *a, const struct member *b)
{
    return a->group == b->group && a->side == b->side && a->process.run == b->process.run;
}

static bool same_command(const struct member *a, const struct member *b)
{
    return same_run(a, b) && a->process.rank == b->process.rank && a->command == b->command;
}

static int by_group_and_start(const void *left, const void *right, void *names)
{
    const struct member *a = left, *b = right;
    const int orders[] = {
        strverscmp(profile_text(names, a->group), profile_text(names, b->group)),
        ORDER(a->side, b->side),
        ORDER(a->process.run, b->process.run),
        ORDER(a->process.rank, b->process.rank),
        ORDER(a->command, b->command),
        ORDER(a->process.started_unix_ns, b->process.started_unix_ns),
    };
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

/*
 * Numbers the executions of the command that `first` has, and returns the next command's member.
 * A forked worker has its parent's command, but starts while that runs.
 */
static struct member *number_executions(struct member *first, const struct member *end)
{
    uint32_t execution = 0;
    uint64_t busy_until = 0;
    struct member *member = first;
    for (; member < end && same_command(member, first); member++) {
        const struct process *process = &member->process;
        if (member > first && process->started_unix_ns > busy_until)
            execution +=
                member[-1].process.ending != ENDING_EXEC || member[-1].process.pid != process->pid;
        member->execution = execution;
        uint64_t ended = add_saturating(process->started_unix_ns, process->duration_ns);
        busy_until = ended > busy_until ? ended : busy_until;
    }
    for (; first < member; first++)
        first->executions = execution + 1;
    return member;
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/*
 * Splits the run that `first` has in its group, and returns the next run's member. Every repeat
 * must do the same work, so each gets an equal share of the executions of each command.
 */
static struct member *split_run(struct sorting *sorting, struct process_group *group,
                                struct member *first)
{
    const struct member *end = sorting->members.items + sorting->members.count;
    uint32_t repeats = 1;
    struct member *next = first;
    while (next < end && same_run(next, first)) {
        struct member *command = next;
        next = number_executions(command, end);
        repeats = common_divisor(command == first ? 0 : repeats, command->executions);
    }
    enum side side = first->side;
    struct profile *profile = &sorting->sides[side];
    for (const struct member *member = first; member < next; member++) {
        struct process *process = ARRAY_ADD(profile->processes);
        *process = member->process;
        char *run =
            format_text("%s/%u", profile_text(profile, process->run),
                        (uint32_t)((uint64_t)member->execution * repeats / member->executions));
        process->run = profile_intern(profile, run);
        free(run);
    }
    group->count[side] += (uint32_t)(next - first);
    group->runs[side] += repeats;
    if (repeats > group->most_repeats[side])
        group->most_repeats[side] = repeats;
    return next;
}

static void put_in_order(struct sorting *sorting, process_groups *groups)
{
    struct member *member = sorting->members.items, *end = member + sorting->members.count;
    qsort_r(member, sorting->members.count, sizeof *member, by_group_and_start, &sorting->names);
    struct profile *sides = sorting->sides;
    sides[BEFORE].processes.count = sides[AFTER].processes.count = 0;
    while (member < end) {
        text_id name = member->group;
        struct process_group group = {
            .name = copy_text(profile_text(&sorting->names, name)),
            .first = {sides[BEFORE].processes.count, sides[AFTER].processes.count}};
        while (member < end && member->group == name)
            member = split_run(sorting, &group, member);
        *ARRAY_ADD(*groups) = group;
    }
}

bool group_processes(process_groups *groups, const struct diff *diff, struct profile sides[SIDES],
                     struct error *error)
{
    struct sorting sorting = {.sides = sides};
    text_id *commands = name_commands(&sorting.names, sides, UINT32_MAX);
    text_id *programs = name_commands(&sorting.names, sides, 1);
    for (enum side side = 0; side < SIDES; side++) {
        ARRAY_EACH(process, sides[side].processes) {
            uint32_t i = sorting.members.count;
            *ARRAY_ADD(sorting.members) =
                (struct member){.process = *process,
                                .side = side,
                                .group = (diff->settings.by == BY_PROGRAM ? programs : commands)[i],
                                .command = commands[i]};
        }
    }
    free(programs);
    free(commands);
    bool is_named = diff->settings.by != BY_METADATA || name_by_metadata(&sorting, diff, error);
    if (is_named && sorting.members.items)
        put_in_order(&sorting, groups);
    free(sorting.members.items);
    profile_free(&sorting.names);
    return is_named;
}
