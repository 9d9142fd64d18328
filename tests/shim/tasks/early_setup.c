/* A library whose constructor, before the shim's, takes many keys and adds a fork handler. */
#include "testing.h"

#include <threads.h>

LEAF(in_fork_handler)

UNTRACED __attribute__((constructor)) static void set_up(void)
{
    pthread_key_t key;
    for (int i = 0; i < 40; i++) {
        REQUIRE(tss_create(&key, NULL) == thrd_success);
        REQUIRE(pthread_key_create(&key, NULL) == 0);
    }
    pthread_atfork(NULL, NULL, in_fork_handler);
}
