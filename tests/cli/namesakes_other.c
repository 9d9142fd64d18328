/* The other file of namesakes.c. */
#include "testing.h"

LEAF(get)

void use_other_file(void)
{
    get();
}
