#include <pthread.h>

extern pthread_barrier_t in_destructor;

__attribute__((destructor)) static void wait_for_fork(void)
{
    pthread_barrier_wait(&in_destructor);
    pthread_barrier_wait(&in_destructor);
}
