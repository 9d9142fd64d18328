/* Without PIE, the address of a library's function is that of its entry in the program's PLT. */
#include "testing.h"

void f6(void);

LEAF(leaf)

int main(void)
{
    void (*volatile hot)(void) = f6;
    leaf();
    for (int i = 0; i < 400000; i++)
        hot();
    leaf();
    leaf();
    return 0;
}
