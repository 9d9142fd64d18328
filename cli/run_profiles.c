/*
 * Collects a run's profiles. Each process appends its file's path and a NUL to a list. At exit it
 * marks the file as ended, and then seals it only if the list is gone. So once the list is removed,
 * every file is either ended, and ours to seal, or will be sealed by its process.
 */
#include "cli/messages.h"
#include "cli/run.h"
#include "report/model/text.h"
#include "report/views/summary.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define SUMMARY_ROWS 12
#define MOST_NAMED_FILES 4

struct listed {
    char *path;
    uint32_t pid; /* 0 unless the file is live. */
    bool exists, is_running;
};

typedef ARRAY(struct listed) listing;

static bool create_in(const char *folder, struct run_list *list)
{
    if (!folder || folder[0] != '/')
        return false;
    char *path = format_text("%s/treeprof-run-XXXXXX", folder);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0) {
        free(path);
        return false;
    }
    /* It must not take the place of a closed standard stream. */
    *list = (struct run_list){fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), path};
    close(fd);
    return true;
}

struct run_list run_list_create(void)
{
    struct run_list list = {-1, NULL};
    char *here = getcwd(NULL, 0);
    if (create_in(getenv("TMPDIR"), &list) || create_in("/tmp", &list) ||
        create_in("/dev/shm", &list) || create_in(here, &list)) {
        run_set_variable("TREEPROF_LAUNCHER", format_text("%d:%s", getpid(), list.path));
    } else {
        unsetenv("TREEPROF_LAUNCHER");
        cli_note("no temporary folder is writable, so there will be no summary; set TMPDIR");
    }
    free(here);
    return list;
}

static struct listed examine(const char *path)
{
    struct listed file = {.path = copy_text(path)};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY);
    if (fd < 0)
        return file;
    enum live_status status;
    struct error not_live;
    file.exists = true;
    if (live_status(fd, &file.pid, &status, &not_live))
        file.is_running = status == LIVE_RUNNING;
    else
        file.pid = 0;
    close(fd);
    return file;
}

static listing take_list(struct run_list *list)
{
    listing files = {0};
    unlink(list->path);
    free(list->path);
    FILE *stream = fdopen(list->fd, "r");
    if (!stream)
        return files;
    char *path = NULL;
    size_t size = 0;
    for (ssize_t length; (length = getdelim(&path, &size, '\0', stream)) > 0;) {
        if (path[0] == '/' && path[length - 1] == '\0')
            *ARRAY_ADD(files) = examine(path);
    }
    free(path);
    fclose(stream);
    return files;
}

static bool has_nodes(const struct process *process)
{
    for (uint32_t i = 0; i < process->threads.count; i++) {
        if (process->threads.items[i].nodes.count > 0)
            return true;
    }
    return false;
}

/* Adds the file's process to the profile, or removes the file if it recorded nothing. */
static void collect(struct listed *file, struct profile *profile, struct symbolizer *symbolizer,
                    const struct live_ending *ending)
{
    struct error error;
    if (file->pid && !file->is_running && !store_seal(file->path, symbolizer, ending, &error))
        cli_fail(&error); /* It can still be read as it is. */
    uint32_t before = profile->processes.count;
    if (!store_read(profile, file->path, symbolizer, &error)) {
        cli_fail(&error);
    } else if (!file->is_running && profile->processes.count == before + 1 &&
               !has_nodes(&profile->processes.items[before])) {
        process_free(&profile->processes.items[--profile->processes.count]);
        unlink(file->path);
        file->exists = false;
    }
}

static void collect_all(listing *files, struct profile *profile, const struct live_ending *ending)
{
    /* After exec, the program has several files. Only the last one saw its end. */
    const struct listed *last = NULL;
    ARRAY_EACH(file, *files)
        last = file->pid == ending->pid ? file : last;
    struct symbolizer *symbolizer = symbolizer_create();
    uint32_t kept = 0;
    ARRAY_EACH(file, *files) {
        cli_progress("sealing", (size_t)(file - files->items), files->count);
        if (file->exists)
            collect(file, profile, symbolizer, file == last ? ending : NULL);
        if (file->exists)
            files->items[kept++] = *file;
        else
            free(file->path);
    }
    files->count = kept;
    cli_progress_end();
    symbolizer_free(symbolizer);
    store_settle(profile);
}

static void print_warnings(struct profile *profile)
{
    bool *printed = allocate(profile->texts.count + 1, sizeof *printed);
    ARRAY_EACH(process, profile->processes) {
        ARRAY_EACH(warning, process->warnings) {
            if (!printed[*warning])
                cli_note("%s", profile_text(profile, *warning));
            printed[*warning] = true;
        }
    }
    free(printed);
}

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
static size_t common_folder(const listing *files, bool *holds_directly)
{
    const char *first = files->items[0].path;
    size_t length = (size_t)(strrchr(first, '/') - first);
    *holds_directly = true;
    for (uint32_t i = 1; i < files->count; i++) {
        const char *path = files->items[i].path;
        while (strncmp(path, first, length + 1) != 0) {
            length = (size_t)((const char *)memrchr(first, '/', length) - first);
            *holds_directly = false;
        }
        *holds_directly &= !strchr(path + length + 1, '/');
    }
    return length ? length : 1;
}

static void print_next_command(const listing *files)
{
    const char *first = files->items[0].path;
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

static void print_summary(const listing *files, const struct profile *profile)
{
    if (profile->processes.count > 0)
        summary_print(stderr, profile, SUMMARY_ROWS);
    uint32_t running = 0;
    for (uint32_t i = 0; i < files->count; i++) {
        if (files->items[i].is_running && running++ < MOST_NAMED_FILES)
            cli_note("process %u is still recording, and will seal %s when it exits",
                     files->items[i].pid, path_base(files->items[i].path));
    }
    if (running > MOST_NAMED_FILES)
        cli_note("%u more processes are still recording", running - MOST_NAMED_FILES);
    print_next_command(files);
}

bool run_list_finish(struct run_list *list, const struct run_outcome *outcome, bool quiet)
{
    if (!list->path)
        return false;
    listing files = take_list(list);
    struct profile profile = {0};
    collect_all(&files, &profile, &outcome->ending);
    if (quiet)
        print_warnings(&profile);
    else if (files.count > 0)
        print_summary(&files, &profile);
    profile_free(&profile);
    ARRAY_EACH(file, files)
        free(file->path);
    free(files.items);
    return files.count > 0;
}
