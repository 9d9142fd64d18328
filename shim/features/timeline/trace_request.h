/* Has the helper process turn a captured trace into text. */
#ifndef SHIM_FEATURES_TIMELINE_TRACE_REQUEST_H
#define SHIM_FEATURES_TIMELINE_TRACE_REQUEST_H

#include "format/timeline.h"
#include "shim/core/helper.h"

/* `request` is READER_TRACE or READER_LOG_TRACE. */
struct reader_reply trace_request(enum reader_request request, const struct timeline_chunk *chain);

#endif
