#include "testing.h"

LEAF(step)

void plugin_run(void);

__attribute__((constructor)) static void plugin_start(void)
{
    step();
}

void plugin_run(void)
{
    for (int i = 0; i < 7; i++)
        step();
}
