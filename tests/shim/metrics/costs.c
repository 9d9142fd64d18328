/* Prints the nanoseconds of CPU time for one call, lock or allocation, as the argument says. */
#include "known.h"

enum {
    ROUNDS = 200000
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

NOINLINE void leaf(void)
{
    __asm__ volatile("");
}

NOINLINE void run(char kind)
{
    for (int i = 0; i < ROUNDS; i++) {
        if (kind == 'c') {
            leaf();
        } else if (kind == 'l') {
            pthread_mutex_lock(&mutex);
            pthread_mutex_unlock(&mutex);
        } else {
            void *volatile memory = malloc(64);
            free(memory);
        }
    }
}

int main(int count, char **words)
{
    long long best = 1000000 * MS;
    for (int i = 0; i < 5 && count > 1; i++) {
        long long start = read_ns(CLOCK_THREAD_CPUTIME_ID);
        run(words[1][0]);
        long long ns = read_ns(CLOCK_THREAD_CPUTIME_ID) - start;
        best = ns < best ? ns : best;
    }
    printf("%f\n", (double)best / ROUNDS);
}
