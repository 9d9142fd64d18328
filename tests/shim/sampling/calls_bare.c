#include "testing.h"

void bare(long rounds);

int main(void)
{
    while (read_ns(CLOCK_THREAD_CPUTIME_ID) < 100000000)
        bare(1000000);
    return 0;
}
