/* The warnings that the shim has already printed. */
#ifndef REPORT_LIVE_SAID_H
#define REPORT_LIVE_SAID_H

#include "report/model/model.h"

/* Removes from a process the warnings that its live file holds, and leaves the reader's own. */
void live_forget_said_warnings(struct profile *profile, uint32_t process, int live_fd);

#endif
