/* Functions and spans that had calls which no node counts. Their counts are lower bounds. */
#ifndef REPORT_READ_LIVE_UNDERCOUNTED_H
#define REPORT_READ_LIVE_UNDERCOUNTED_H

#include "report/read/live/reading.h"

/* For each node of the file, with its key and its symbol in the model. */
void undercounted_note(struct reading *reading, uint64_t key, uint32_t symbol);
/* After all trees and the timeline, which adds nodes for the events of merged threads. */
void undercounted_mark(struct reading *reading);

#endif
