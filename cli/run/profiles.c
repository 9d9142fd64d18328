/*
 * Collects a run's profiles. Each process appends its file's path and a NUL to a list. At exit it
 * marks the file as ended, and then seals it only if the list is gone. So once the list is removed,
 * every file is either ended, and ours to seal, or will be sealed by its process.
 */
#include "cli/messages.h"
#include "cli/run/run.h"
#include "report/read/live/printed_warnings.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

static int open_profile(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY);
}

static struct run_file examine(const char *path)
{
    struct run_file file = {.path = copy_text(path)};
    int fd = open_profile(path);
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

static run_files take_list(struct run_list *list)
{
    run_files files = {0};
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
static void collect(struct run_file *file, struct profile *profile, struct symbolizer *symbolizer,
                    const struct live_ending *ending)
{
    struct error error;
    int live_fd = open_profile(file->path); /* Sealing replaces the file. */
    if (file->pid && !file->is_running && !store_seal(file->path, symbolizer, ending, &error))
        cli_fail(&error); /* It can still be read as it is. */
    uint32_t added = profile->processes.count;
    if (!store_read(profile, file->path, symbolizer, &error))
        cli_fail(&error);
    if (profile->processes.count == added + 1) {
        drop_printed_warnings(profile, added, live_fd);
        file->exists = file->is_running || has_nodes(&profile->processes.items[added]);
    }
    if (!file->exists) {
        process_free(&profile->processes.items[--profile->processes.count]);
        unlink(file->path);
    }
    if (live_fd >= 0)
        close(live_fd);
}

/* False if the process went on to exec a program that has no profile: its name then differs. */
static bool is_last_image(const struct run_file *file, const struct run_outcome *outcome,
                          struct symbolizer *symbolizer)
{
    if (!outcome->other_name[0])
        return true;
    struct profile profile = {0};
    struct error error;
    bool has_that_name = false;
    if (store_read(&profile, file->path, symbolizer, &error)) {
        ARRAY_EACH(process, profile.processes) {
            ARRAY_EACH(thread, process->threads)
                has_that_name |=
                    strcmp(profile_text(&profile, thread->name), outcome->other_name) == 0;
        }
    }
    profile_free(&profile);
    return has_that_name;
}

static void collect_all(run_files *files, struct profile *profile,
                        const struct run_outcome *outcome)
{
    /* After exec, the program has several files. Only the last can have seen its end. */
    const struct run_file *last = NULL;
    ARRAY_EACH(file, *files)
        last = file->pid && file->pid == outcome->ending.pid ? file : last;
    struct symbolizer *symbolizer = symbolizer_create();
    if (last && !is_last_image(last, outcome, symbolizer))
        last = NULL;
    uint32_t kept = 0;
    ARRAY_EACH(file, *files) {
        cli_progress("sealing", (size_t)(file - files->items), files->count);
        if (file->exists)
            collect(file, profile, symbolizer, file == last ? &outcome->ending : NULL);
        if (file->exists)
            files->items[kept++] = *file;
        else
            free(file->path);
    }
    files->count = kept;
    cli_progress_end();
    symbolizer_free(symbolizer);
    profile_sort_and_dedup(profile);
}

bool run_list_finish(struct run_list *list, const struct run_outcome *outcome, bool quiet)
{
    if (!list->path)
        return false;
    run_files files = take_list(list);
    struct profile profile = {0};
    collect_all(&files, &profile, outcome);
    if (quiet)
        run_print_warnings(&profile);
    else if (files.count > 0)
        run_print_summary(&files, &profile);
    profile_free(&profile);
    ARRAY_EACH(file, files)
        free(file->path);
    free(files.items);
    return files.count > 0;
}
