/* Telling a new call from one that feature.opened is shown again. */
#ifndef SHIM_FEATURES_REOPENED_H
#define SHIM_FEATURES_REOPENED_H

#include "shim/core/tree.h"

ALWAYS_INLINE bool frame_is_reopened(const struct frame *frame, uint64_t now)
{
    return frame->start != now || frame_flags(frame) & (FRAME_UNCOUNTED | FRAME_PARTIAL);
}

#endif
