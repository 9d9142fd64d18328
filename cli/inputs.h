/* The profiles that a command's operands name. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "report/model/filter.h"

/*
 * Loads files and folders, or the newest run if there are none, and applies the filter, which may
 * be NULL. Shows progress, and says on stderr which run it chose or that it merged several.
 */
bool cli_load(struct profile *profile, const char *const *paths, size_t count,
              const struct filter *filter, struct error *error);

#endif
