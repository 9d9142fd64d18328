/* What `run` says after the program has ended. */
#include "report/output/text/summary.h"
#include "base/text.h"
#include "cli/messages.h"
#include "cli/run/run.h"

#include <stdlib.h>
#include <unistd.h>

#define SUMMARY_ROWS 12
#define MOST_NAMED_FILES 4

/* The first `length` bytes of a path, as one word for a shell in this folder. */
static char *shell_word(const char *path, size_t length)
{
    char *here = getcwd(NULL, 0);
    size_t skip = here ? strlen(here) : 0;
    if (skip == 0 || length <= skip || strncmp(path, here, skip) != 0 || path[skip] != '/')
        skip = 0;
    else
        skip++;
    free(here);
    char *word = allocate(length + 2, 4);
    const char *start = path + skip;
    const char *special = strpbrk(start, " \t\n!\"#$&'()*;<>?[\\]^`{|}~");
    const char *quote = special && special < path + length ? "'" : "";
    char *out = stpcpy(stpcpy(word, quote), *start == '-' ? "./" : "");
    for (const char *at = start; at < path + length; at++)
        out = *at == '\'' ? stpcpy(out, "'\\''") : mempcpy(out, at, 1);
    stpcpy(out, quote);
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

static void print_next_command(const run_files *files)
{
    const char *first = files->items[0].entry->text;
    bool one_folder = true;
    size_t length = files->count == 1 ? strlen(first) : common_folder(files, &one_folder);
    char *word = shell_word(first, length);
    char *here = getcwd(NULL, 0);
    bool is_here = here && strlen(here) == length && strncmp(here, first, length) == 0;
    if (files->count == 1)
        cli_note("wrote %s", word);
    else
        cli_note("wrote %u profiles %s %s", files->count, one_folder ? "in" : "under",
                 is_here ? "this folder" : word);
    if (!one_folder)
        cli_note("next: treeprof report $(find %s -name '*.treeprof')", is_here ? "." : word);
    else if (is_here)
        cli_note("next: treeprof report"); /* It takes the newest run. */
    else
        cli_note("next: treeprof report %s", word);
    free(here);
    free(word);
}

void run_print_summary(const run_files *files, const struct profile *profile)
{
    if (profile->processes.count > 0)
        summary_print(stderr, profile, SUMMARY_ROWS);
    uint32_t running = 0;
    for (uint32_t i = 0; i < files->count; i++) {
        const struct run_file *file = &files->items[i];
        if (!file->is_running || running++ >= MOST_NAMED_FILES)
            continue;
        char *who = file->pid ? format_text("process %u", file->pid) : copy_text("a process");
        cli_note("%s is still recording, and will seal %s when it exits", who,
                 path_base(file->entry->text));
        free(who);
    }
    if (running > MOST_NAMED_FILES)
        cli_note("%u more processes are still recording", running - MOST_NAMED_FILES);
    print_next_command(files);
}
