/* With namesakes_other.c: names that contain a hot function's, or equal it. */
#include "testing.h"

static volatile int state;

void use_other_file(void);

static NOINLINE void get(void)
{
    state++;
}

static NOINLINE void get_token(void)
{
    state++;
}

static NOINLINE void put(void)
{
    state--;
}

static NOINLINE void make_room(int round)
{
    if (round % 100000 == 0)
        sleep_ms(100);
}

int main(void)
{
    for (int round = 0; round < 300000; round++) {
        get();
        put();
        make_room(round);
    }
    get_token();
    use_other_file();
    return 0;
}
