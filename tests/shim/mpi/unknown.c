/* With -DLIBRARY, a stand-in for MPI as serial builds use. Its function has the most arguments. */
#include "testing.h"

long MPI_Rget_accumulate(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                         long j, long k, long l, long m);

#ifdef LIBRARY
long MPI_Rget_accumulate(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                         long j, long k, long l, long m)
{
    long all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m}, digits = 0;
    for (size_t place = 0; place < sizeof all / sizeof *all; place++)
        digits = digits << 4 | all[place];
    REQUIRE(errno == EDOM);
    usleep(1000);
    errno = ERANGE;
    return digits;
}
#else
int main(void)
{
    for (volatile int round = 0; round < 3; round++) {
        errno = EDOM;
        REQUIRE(MPI_Rget_accumulate(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13) == 0x123456789abcd);
        REQUIRE(errno == ERANGE);
    }
    return 0;
}
#endif
