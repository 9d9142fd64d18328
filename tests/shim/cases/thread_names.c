/*
 * A thread has the last name that it was given, by itself or by another, ended or not.
 *
 * tree:
 *   --- thread conductor
 *   main
 *   --- thread by-itself
 *   names_itself
 *   --- thread by-prctl
 *   uses_prctl
 *   --- thread by-another
 *   stays
 */
#include "testing.h"

#include <semaphore.h>
#include <sys/prctl.h>

static sem_t started;

static void *names_itself(void *unused)
{
    pthread_setname_np(pthread_self(), "by-itself");
    return unused;
}

static void *uses_prctl(void *unused)
{
    prctl(PR_SET_NAME, "by-prctl");
    return unused;
}

static void *stays(void *unused)
{
    sem_post(&started);
    pause();
    return unused;
}

int main(void)
{
    sem_init(&started, 0, 0);
    run_thread(names_itself, NULL);
    run_thread(uses_prctl, NULL);
    pthread_t thread = start_thread(stays, NULL);
    sem_wait(&started);
    pthread_setname_np(thread, "by-another");
    pthread_setname_np(pthread_self(), "conductor");
    return 0;
}
