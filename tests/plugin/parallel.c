/* An OpenMP loop on two threads. */
#include "testing.h"

LEAF(item)

int main(void)
{
#pragma omp parallel for num_threads(2) schedule(static)
    for (int i = 0; i < 10; i++)
        item();
    return 0;
}
