/* Locks in a live file, for the timeline's reader. */
#ifndef REPORT_READ_LIVE_LOCKS_H
#define REPORT_READ_LIVE_LOCKS_H

#include "report/read/live/reading.h"

/* What locks_finish_process has named a lock that is no variable, or NO_TEXT. */
text_id locks_given_name(const struct reading *reading, const struct lock_use *use);

#endif
