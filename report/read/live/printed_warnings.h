/* The warnings that the shim has already printed. */
#ifndef REPORT_READ_LIVE_PRINTED_WARNINGS_H
#define REPORT_READ_LIVE_PRINTED_WARNINGS_H

#include "report/model/model.h"

/* Removes from a process the warnings that its live file holds, and leaves the reader's own. */
void drop_printed_warnings(struct profile *profile, uint32_t process, int live_fd);

#endif
