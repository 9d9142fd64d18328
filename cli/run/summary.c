/* What `run` says after the program has ended. */
#include "report/output/text/summary/summary.h"
#include "base/shell.h"
#include "base/text.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/run/run.h"
#include "report/output/text/terminal.h"

#include <stdlib.h>
#include <unistd.h>

#define MOST_NAMED_FILES 4

/* The first `length` bytes of a path, as one word for a shell in this folder. */
static char *path_word(const char *path, size_t length)
{
    char *here = getcwd(NULL, 0);
    size_t skip = here ? strlen(here) : 0;
    bool is_inside = skip && length >= skip && strncmp(path, here, skip) == 0 &&
                     (length == skip || path[skip] == '/');
    free(here);
    if (is_inside && length == skip)
        return copy_text(".");
    const char *start = is_inside ? path + skip + 1 : path;
    char *relative =
        format_text("%s%.*s", *start == '-' ? "./" : "", (int)(path + length - start), start);
    char *word = shell_word(relative);
    free(relative);
    return word;
}

/* The length of the deepest folder that holds all the files, without its last slash. */
static size_t common_folder(const run_files *files, bool *holds_directly)
{
    const char *first = files->items[0].entry->text;
    size_t length = (size_t)(strrchr(first, '/') - first);
    *holds_directly = true;
    for (uint32_t i = 1; i < files->count; i++) {
        const char *path = files->items[i].entry->text;
        while (strncmp(path, first, length + 1) != 0) {
            length = (size_t)((const char *)memrchr(first, '/', length) - first);
            *holds_directly = false;
        }
        *holds_directly &= !strchr(path + length + 1, '/');
    }
    return length ? length : 1;
}

/* Frees `folder`. In this folder, a command takes the newest run by itself. */
static char *folder_operands(char *folder, bool holds_directly)
{
    char *operands = !holds_directly ? format_text("$(find %s -name '*.treeprof')", folder)
                     : strcmp(folder, ".") == 0 ? copy_text("")
                                                : copy_text(folder);
    free(folder);
    return operands;
}

/* Adds the note, and returns the words that name the files to `report`. */
static char *note_written(string_list *notes, const run_files *files)
{
    const char *first = files->items[0].entry->text;
    if (files->count == 1) {
        char *word = path_word(first, strlen(first));
        string_list_format(notes, "wrote %s", word);
        return word;
    }
    bool holds_directly;
    char *folder = path_word(first, common_folder(files, &holds_directly));
    string_list_format(notes, "wrote %u profiles %s %s", files->count,
                       holds_directly ? "in" : "under",
                       strcmp(folder, ".") == 0 ? "this folder" : folder);
    return folder_operands(folder, holds_directly);
}

static void note_running(string_list *notes, const run_files *files)
{
    uint32_t running = 0;
    ARRAY_EACH(file, *files) {
        if (!file->is_running || running++ >= MOST_NAMED_FILES)
            continue;
        char *who = file->pid ? format_text("process %u", file->pid) : copy_text("a process");
        string_list_format(notes, "%s is still recording, and will seal %s when it exits", who,
                           path_base(file->entry->text));
        free(who);
    }
    if (running > MOST_NAMED_FILES)
        string_list_format(notes, "%u more processes are still recording",
                           running - MOST_NAMED_FILES);
}

/* As a terminal will wrap them. */
static uint32_t count_lines(const string_list *notes)
{
    unsigned width = terminal_width(stderr);
    size_t lines = notes->count;
    ARRAY_EACH(note, *notes)
        lines += width ? (strlen("treeprof: ") + strlen(*note) - 1) / width : 0;
    return (uint32_t)lines;
}

/* The first of these that is set belongs to the launcher that gave the rank: see options_rank. */
static bool is_one_of_many_ranks(int32_t rank)
{
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                        "FLUX_JOB_SIZE", "SLURM_STEP_NUM_TASKS"};
    if (rank != 0)
        return rank > 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *size = getenv(sizes[i]);
        if (size)
            return strcmp(size, "1") != 0;
    }
    return getenv("PMIX_RANK") || getenv("PALS_RANKID"); /* These tell no size. */
}

/* The other ranks may still run, so rank 0 only says how to read them all. */
static void print_job_command(const char *path, const char *template)
{
    const char *field = strchr(template, '%');
    size_t length = (size_t)(strrchr(path, '/') - path);
    bool holds_directly = true;
    for (const char *slash = field; slash && length && (slash = strchr(slash + 1, '/'));) {
        length = (size_t)((const char *)memrchr(path, '/', length) - path);
        holds_directly = false; /* Each rank may have a folder of its own. */
    }
    char *operands = folder_operands(path_word(path, length ? length : 1), holds_directly);
    cli_note("each rank writes its own profile; next: treeprof report --view summary%s%s",
             *operands ? " " : "", operands);
    free(operands);
}

void run_print_summary(const run_files *files, const struct profile *profile,
                       const struct options *options)
{
    int32_t rank = options_rank(environ);
    if (is_one_of_many_ranks(rank)) {
        cli_note_caveats(profile, CAVEAT_WARNINGS);
        if (rank == 0)
            print_job_command(files->items[0].entry->text, options->output);
        return;
    }
    string_list notes = {0};
    note_running(&notes, files);
    char *operands = note_written(&notes, files);
    string_list_format(&notes, "next: treeprof report%s%s", *operands ? " " : "", operands);
    if (profile->processes.count > 0)
        summary_print(stderr, profile, operands, count_lines(&notes));
    ARRAY_EACH(note, notes)
        cli_note("%s", *note);
    string_list_free(&notes);
    free(operands);
}
