/* The profiles that a command's operands name. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "report/model/caveats.h"
#include "report/model/filter.h"

/*
 * Loads files and folders, or the newest run if there are none, and applies the filter, which may
 * be NULL. Shows progress, and says on stderr which run it chose or that it merged several.
 */
bool cli_load(struct profile *profile, const char *const *paths, size_t count,
              const struct filter *filter, struct error *error);
/* The same for a command that keeps runs apart, so it does not say that it merged them. */
bool cli_load_runs(struct profile *profile, const char *const *paths, size_t count,
                   const struct filter *filter, struct error *error);

/* Prints profile_caveats on stderr. */
void cli_note_caveats(const struct profile *profile, int kinds);

#endif
