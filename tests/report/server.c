/* Answers each line, `get N` or `put N`, with N calls. `poll` calls `get` until the next line. */
#include <poll.h>
#include <stdio.h>
#include <string.h>

static void get(void)
{
}

static void put(void)
{
}

static void serve(const char *verb, int times)
{
    struct pollfd input = {.events = POLLIN};
    while (strcmp(verb, "poll") == 0 && poll(&input, 1, 5) == 0)
        get();
    while (times-- > 0)
        (strcmp(verb, "get") == 0 ? get : put)();
}

int main(void)
{
    char line[64], verb[16];
    while (puts("ready") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin)) {
        int times = 0;
        if (sscanf(line, "%15s %d", verb, &times) >= 1)
            serve(verb, times);
    }
    return 0;
}
