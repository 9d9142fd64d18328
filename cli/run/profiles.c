/* Seals and reads a run's profiles, once its program has ended. */
#include "base/text.h"
#include "cli/inputs.h"
#include "cli/messages.h"
#include "cli/run/run.h"
#include "report/model/trace_names.h"
#include "report/read/live/printed_warnings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

struct collection {
    run_files files;
    struct profile profile;
    struct symbolizer *symbolizer;
    bool has_explained; /* The reason for a missing profile has been printed. */
    bool was_reset;     /* A process recorded nothing after a reset or take. */
};

static int open_profile(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY);
}

static bool is_of_run(int fd, const char *run)
{
    struct file_header header;
    return pread(fd, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.run, run, sizeof header.run) == 0;
}

static void explain_loss(struct collection *all, const struct run_entry *entry, int cause)
{
    if (cause == ENOENT && entry->is_other_users)
        return; /* Such a process removes an empty profile itself. */
    if (cause == ENOENT)
        cli_note("%s is not there: it was removed, or written in another root or mount namespace",
                 entry->text);
    else if (cause)
        cli_note("can't read %s: %s", entry->text, strerror(cause));
    else
        cli_note(
            "%s has been replaced, so this run's profile is lost; with %%p in the output name, "
            "runs keep apart",
            entry->text);
    all->has_explained = true;
}

static void add_file(struct collection *all, const struct run_entry *entry)
{
    int fd = open_profile(entry->text);
    if (fd >= 0 && is_of_run(fd, entry->run)) {
        struct run_file file = {.entry = entry};
        enum live_status status;
        struct error not_live;
        file.is_live = live_status(fd, &file.pid, &status, &not_live);
        file.is_running = file.is_live && status == LIVE_RUNNING;
        *ARRAY_ADD(all->files) = file;
    } else {
        explain_loss(all, entry, fd < 0 ? errno : 0);
    }
    if (fd >= 0)
        close(fd);
}

/* A process with a /tmp of its own can't reach the list, but may well share the output folder. */
static run_entries find_unlisted(const char *template)
{
    run_entries found = {0};
    struct run_entry entry = {.kind = LAUNCHER_PROFILE, .is_other_users = true};
    snprintf(entry.run, sizeof entry.run, "%s", getenv(RUN_VARIABLE));
    const char *start = *template == '/' ? "" : run_folder(getenv(RUN_VARIABLE));
    char *folder = format_text("%s%s%.*s", start, *start ? "/" : "",
                               (int)(path_base(template) - template), template);
    string_list paths = {0};
    struct error none;
    /* The ranks of a job share their run, and each reports only on its own processes. */
    if (options_rank(environ) < 0)
        store_list(&paths, folder, &none);
    ARRAY_EACH(path, paths) {
        int fd = open_profile(*path);
        if (fd >= 0 && is_of_run(fd, entry.run)) {
            entry.text = copy_text(*path);
            *ARRAY_ADD(found) = entry;
        }
        if (fd >= 0)
            close(fd);
    }
    string_list_free(&paths);
    free(folder);
    return found;
}

static bool has_nodes(const struct process *process)
{
    for (uint32_t i = 0; i < process->threads.count; i++) {
        if (process->threads.items[i].nodes.count > 0)
            return true;
    }
    return false;
}

/* An empty profile goes, and the earlier one that it replaced comes back. Else that one goes. */
static void keep_or_discard(const struct run_entry *entry, bool keep)
{
    char *backup = format_text("%s" REPLACED_INFIX "%s", entry->text, entry->run);
    /* Under flock, a later run leaves the file alone. */
    int fd = keep ? -1 : open_profile(entry->text);
    if (fd >= 0) {
        flock(fd, LOCK_EX | LOCK_NB);
        if (is_of_run(fd, entry->run) && rename(backup, entry->text) != 0)
            unlink(entry->text);
        close(fd);
    }
    unlink(backup);
    free(backup);
}

/* Adds the file's process to the profile. False if the file is gone, or recorded nothing. */
static bool collect(struct collection *all, const struct run_file *file,
                    const struct live_ending *ending)
{
    const struct run_entry *entry = file->entry;
    struct profile *profile = &all->profile;
    struct error error;
    int live_fd = open_profile(entry->text); /* Sealing replaces the file. */
    if (live_fd < 0 || !is_of_run(live_fd, entry->run)) {
        explain_loss(all, entry, live_fd < 0 ? errno : 0);
        close(live_fd);
        return false;
    }
    bool is_ours = !file->is_running && !entry->is_other_users;
    if (file->is_live && is_ours && !store_seal(entry->text, NULL, all->symbolizer, ending, &error))
        cli_fail(&error); /* It can still be read as it is. */
    else if (file->is_live && !file->is_running && !is_ours)
        cli_note("%s is not sealed: run `treeprof seal` on it before you rebuild", entry->text);
    uint32_t added = profile->processes.count;
    if (!store_read(profile, entry->text, all->symbolizer, &error))
        cli_fail(&error);
    bool keep = true;
    if (profile->processes.count == added + 1) {
        const struct process *process = &profile->processes.items[added];
        drop_printed_warnings(profile, added, live_fd);
        bool is_replaced = strcmp(profile_text(profile, process->run), entry->run) != 0;
        keep = !is_replaced && (file->is_running || has_nodes(process));
        all->was_reset |= !keep && process->resets;
        if (is_replaced)
            explain_loss(all, entry, 0);
        if (!keep)
            process_free(&profile->processes.items[--profile->processes.count]);
    }
    if (is_ours)
        keep_or_discard(entry, keep);
    close(live_fd);
    return keep;
}

/* Tells an exec by the bare system call, which the shim does not see: the name then differs. */
static bool is_last_image(const struct run_file *file, const struct run_outcome *outcome,
                          struct symbolizer *symbolizer)
{
    if (!outcome->other_name[0])
        return true;
    struct profile profile = {0};
    struct error error;
    bool is_last = false;
    if (store_read(&profile, file->entry->text, symbolizer, &error)) {
        ARRAY_EACH(process, profile.processes) {
            is_last |= process->ending == ENDING_EXIT || process->ending == ENDING_DIRECT_EXIT;
            ARRAY_EACH(thread, process->threads)
                is_last |= strcmp(profile_text(&profile, thread->name), outcome->other_name) == 0;
        }
    }
    profile_free(&profile);
    return is_last;
}

static void collect_all(struct collection *all, const struct run_outcome *outcome)
{
    run_files *files = &all->files;
    /* After exec, the program has several files. Only the last can have seen its end. */
    const struct run_file *last = NULL;
    ARRAY_EACH(file, *files)
        last = file->pid && file->pid == outcome->ending.pid ? file : last;
    if (last && !is_last_image(last, outcome, all->symbolizer))
        last = NULL;
    uint32_t kept = 0;
    ARRAY_EACH(file, *files) {
        cli_progress("sealing", (size_t)(file - files->items), files->count);
        if (collect(all, file, file == last ? &outcome->ending : NULL))
            files->items[kept++] = *file;
    }
    files->count = kept;
    cli_progress_end();
    profile_sort_and_dedup(&all->profile);
}

static void add_files(struct collection *all, const run_entries *entries)
{
    ARRAY_EACH(entry, *entries)
        if (entry->kind == LAUNCHER_PROFILE && entry->text[0] == '/')
            add_file(all, entry);
}

bool run_collect(const run_entries *entries, const struct run_outcome *outcome,
                 const struct options *options)
{
    struct collection all = {.symbolizer = symbolizer_create()};
    add_files(&all, entries);
    run_entries unlisted = all.files.count ? (run_entries){0} : find_unlisted(options->output);
    add_files(&all, &unlisted);
    collect_all(&all, outcome);
    trace_names_drop_false_alarms(&all.profile);
    if (options->quiet)
        cli_note_caveats(&all.profile, CAVEAT_WARNINGS);
    else if (all.files.count > 0)
        run_print_summary(&all.files, &all.profile, options);
    else if (all.was_reset)
        cli_note("nothing was recorded after the last take or reset, so there is no final profile");
    symbolizer_free(all.symbolizer);
    profile_free(&all.profile);
    run_entries_free(&unlisted);
    free(all.files.items);
    return all.files.count > 0 || all.has_explained || all.was_reset;
}
