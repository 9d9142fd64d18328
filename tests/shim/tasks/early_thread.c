/* A library whose constructor starts a thread before the shim's has run, as a BLAS or Go's does. */
#include "testing.h"

static pthread_t thread;
static pthread_barrier_t barrier;

static void *in_early_thread(void *unused)
{
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    spin_ms(200);
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    thread = start_thread(in_early_thread, NULL);
    pthread_barrier_wait(&barrier);
}

void use_early_thread(void)
{
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
}
