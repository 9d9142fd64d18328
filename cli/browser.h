/* --open: showing what a command has written. */
#ifndef CLI_BROWSER_H
#define CLI_BROWSER_H

#include "base/error.h"

#define OPEN_HELP "show the page in a browser; without -o it is written under /tmp"

/* Checks a path given with --open. In place of NULL it gives a new one that only this user reads.
 */
bool browser_choose_path(const char **path, struct error *error);
/* Runs $BROWSER, or else xdg-open, and waits for it. */
bool browser_open(const char *path, struct error *error);

#endif
