/* What nodes are called. Results are valid UTF-8, for the caller to free. */
#ifndef REPORT_MODEL_NAMES_H
#define REPORT_MODEL_NAMES_H

#include "report/model/model.h"

enum name_style {
    NAME_FULL = 0,
    NAME_SHORT = 1,    /* C++ names lose return type, template arguments and parameters. */
    NAME_PRINTABLE = 2 /* Safe on a terminal. Without it, the format must escape controls. */
};

/* `style` is a sum of enum name_style. */
char *symbol_label(const struct profile *profile, uint32_t symbol, unsigned style);
/* With its tag, if it has one: `query [users]`. */
char *node_label(const struct profile *profile, const struct node *node, unsigned style);
/* A number in decimal, a string as it is, bytes in hex. */
char *datum_label(const struct profile *profile, struct datum datum, unsigned style);
/* `app.c:12`, else the module's base name, else empty. */
char *symbol_location(const struct profile *profile, uint32_t symbol, unsigned style);
/* `worker (tid 12)`, `fiber parser`, `worker (8 threads)`. */
char *thread_label(const struct profile *profile, const struct thread *thread, unsigned style);
/* `app (pid 7)`, `app (rank 3, pid 7 on host)`. */
char *process_label(const struct profile *profile, const struct process *process, unsigned style);

/* The variant of a virtual destructor that calls the plain one, and then frees the object. */
bool is_deleting_destructor(const char *name, const char *mangled);
/* `solver::step` for `__solver_MOD_step`, and `Box::~Box() [deleting]`. NULL for other names. */
char *name_to_show(const char *name, const char *mangled);

/* `solve [omp parallel:12]`. The function may be NULL, and the line 0. */
char *region_name(const char *function, const char *directive, uint32_t line);
bool region_is_task(const char *name);
/* What stays the same when the source is edited: `solve [omp parallel]`. */
char *region_name_without_line(const char *name);

#endif
