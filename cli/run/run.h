/* The parts of `treeprof run`. */
#ifndef CLI_RUN_RUN_H
#define CLI_RUN_RUN_H

#include "base/error.h"
#include "internal/options.h"
#include "internal/run.h"
#include "report/read/store/store.h"

enum {
    STATUS_RUN_FAILED = 125,
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_AFTER_SIGNAL = 128
};

/* options.c. Sets the shim's variables, and returns the program's words; exits if it can't. */
char **run_parse(int argc, char **argv, struct options *options, uint32_t *repeats);

/* git.c. The template with %g and %b replaced, to be freed; NULL after an error. */
char *run_expand_git(const char *template, struct error *error);

/* preload.c. Sets LD_PRELOAD. */
bool run_preload(const struct options *options, struct error *error);

/* identity.c. Sets TREEPROF_RUN. `repeat` counts the runs of --repeat from 0. */
bool run_identify(uint32_t repeat, struct error *error);
/* Fills the buffer with a file of /proc/PID and a NUL. Returns the file's length, or 0. */
size_t run_read_process_file(long pid, const char *name, char *buffer, size_t size);

/* list.c. The lists to which the run's processes report: see internal/run.h. */
struct run_list {
    int own_fd, others_fd;
    char *path; /* NULL if there is none: then each process seals its own profile. */
};

struct run_entry {
    enum launcher_entry kind;
    bool is_other_users;
    char run[FILE_RUN_LENGTH + 1];
    char *text;
};

typedef ARRAY(struct run_entry) run_entries;

struct run_list run_list_create(void);            /* Sets TREEPROF_LAUNCHER. */
run_entries run_list_take(struct run_list *list); /* Removes the lists. */
void run_entries_free(run_entries *entries);

/* diagnosis.c. Each says on stderr why there will be, or was, nothing to record, if it knows. */
bool run_warn_before(const char *program, const struct options *options);
/* About programs that the run went on to start. With `all`, not only about a lost LD_PRELOAD. */
bool run_warn_after(const run_entries *entries, const struct options *options, bool all);
void run_explain_nothing(const char *program, const run_entries *entries,
                         const struct options *options);

/* child.c. */
struct run_outcome {
    bool started;
    bool told_to_stop; /* A signal such as SIGINT came, whatever the program made of it. */
    int status;        /* For `run` to exit with. */
    struct live_ending ending;
    char other_name[16]; /* The process's name at its end, if it changed, as exec does. */
};

/* With `is_last`, `run` lets go of its standard input and output. */
struct run_outcome run_child(char **command, bool is_last);

/* profiles.c. Seals the profiles and prints the summary. False if it had nothing to say. */
bool run_collect(const run_entries *entries, const struct run_outcome *outcome,
                 const struct options *options);

struct run_file {
    const struct run_entry *entry; /* Its text is the path. */
    uint32_t pid;                  /* As from live_status. */
    bool is_live, is_running;
};

typedef ARRAY(struct run_file) run_files;

/* summary.c. */
void run_print_summary(const run_files *files, const struct profile *profile,
                       const struct options *options);

/* Sets a variable, and frees the value. */
void run_set_variable(const char *name, char *value);

#endif
