/* What the entries of thread.locks are. */
#ifndef REPORT_MODEL_LOCKS_H
#define REPORT_MODEL_LOCKS_H

#include "format/locks.h"
#include "report/model/model.h"

const char *lock_kind_word(enum lock_type type);
/* Whether it is of a condition, join or barrier, which nobody holds. */
bool lock_use_is_idle(const struct profile *profile, const struct lock_use *use);
const char *lock_use_role(const struct profile *profile, const struct lock_use *use);

/* Whether a C++ function only passes a lock or a wait on, as std::mutex::lock does. */
bool symbol_wraps_locking(const struct profile *profile, uint32_t symbol);

#endif
