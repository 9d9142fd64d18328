/*
 * A copy of a running program's figures, made before any name is looked up. That takes long, and
 * threads that were read later would cover more time than the others.
 */
#ifndef REPORT_READ_LIVE_FROZEN_H
#define REPORT_READ_LIVE_FROZEN_H

#include "report/read/live/reading.h"

/* Sets `frozen` and `frozen_at`, and brings `live` up to date. */
void frozen_make(struct reading *reading);
void frozen_free(struct reading *reading);

#endif
