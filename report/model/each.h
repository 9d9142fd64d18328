/* Nothing needs this header: ARRAY_EACH is in base/memory.h. */
#include "base/memory.h"
