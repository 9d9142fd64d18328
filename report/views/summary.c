#include "report/views/summary.h"

void summary_print(FILE *out, const struct profile *profile, uint32_t rows)
{
    (void)out, (void)profile, (void)rows;
}
