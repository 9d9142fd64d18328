/*
 * Thread-local destructors are recorded in their thread's tree, up to the last round.
 *
 * tree:
 *   --- thread
 *   main
 *   --- thread
 *   body
 *     ...
 *   Local::~Local
 *     leaf
 *   key_destructor x4
 *     leaf x4
 *   ...
 */
#include "testing.h"

#include <limits.h>

static pthread_key_t key;

LEAF(leaf)

struct Local {
    int value = 0;
    ~Local()
    {
        leaf();
    }
};

static void key_destructor(void *value)
{
    static int rounds;
    leaf();
    if (++rounds < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(key, value);
}

static void *body(void *)
{
    thread_local Local local;
    pthread_setspecific(key, &local.value);
    return nullptr;
}

int main()
{
    pthread_key_create(&key, key_destructor);
    run_thread(body, nullptr);
}
