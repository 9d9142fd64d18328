// clang calls no exit hook while an exception unwinds, so `raise_error` seems to run on during the
// destructor, whose work only samples see. Usage: unwinds DEPTH [calls]
#include <cstdlib>

static volatile int sum;
static bool calls_tiny;

extern "C" __attribute__((noinline)) void tiny()
{
    sum = sum + 1;
}

extern "C" __attribute__((noinline)) void raise_error(int depth)
{
    if (depth)
        raise_error(depth - 1);
    else if (sum)
        throw 1;
    sum = 0;
}

struct Cleanup {
    __attribute__((noinline, no_instrument_function)) ~Cleanup()
    {
        for (int i = 0; i < 40000000; i++) {
            if (calls_tiny)
                tiny();
            else
                sum = sum * 3 + 1;
        }
    }
};

extern "C" __attribute__((noinline)) void work(int depth)
{
    Cleanup cleanup;
    raise_error(depth);
}

int main(int argc, char **argv)
{
    calls_tiny = argc > 2;
    for (int i = 0; i < 400000; i++)
        tiny();
    try {
        work(atoi(argv[1]));
    } catch (int) {
        return 0;
    }
    return 1;
}
