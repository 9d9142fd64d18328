/* The warnings that the shim has already printed. */
#ifndef REPORT_READ_LIVE_PRINTED_WARNINGS_H
#define REPORT_READ_LIVE_PRINTED_WARNINGS_H

#include "report/model/model.h"

/* Removes from a process the warnings of its live file. Those that reading added stay. */
void drop_printed_warnings(struct profile *profile, uint32_t process, int live_fd);

#endif
