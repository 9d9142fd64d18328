/* ARRAY_EACH for arrays that are const. */
#include "base/memory.h"
#undef ARRAY_EACH
#define ARRAY_EACH(item, array)                            \
    for (__typeof__(*(array).items) *item = (array).items; \
         item && item < (array).items + (array).count; item++)
