#ifndef SHIM_METRICS_WAITS_H
#define SHIM_METRICS_WAITS_H

#include "format/locks.h"

/* Before a lock amount is added to a node: if that lists too many locks, makes it LOCK_OTHERS. */
void locks_fit_amount(const struct live_node *node, struct live_amount *like);

#endif
