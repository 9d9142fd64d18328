/* Functions of every kind that needs a name. Each line that a test looks for ends in its name. */
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))

int other_file(int n);
long table[16];
volatile int sink;
int (*volatile parser)(const char *);

static inline __attribute__((always_inline)) void innermost(int n) /* innermost */
{
    sink = n * 7; /* store */
}

static inline void middle(int n) /* middle */
{
    innermost(n + 1); /* call of innermost */
    sink++;
}

static KEEP int twin(int n) /* twin */
{
    middle(n); /* call of middle */
    return sink;
}

static KEEP int implementation(int n) /* public_name */
{
    return sink + n;
}
int __internal_name(int n) __attribute__((alias("implementation")));
int public_name(int n) __attribute__((weak, alias("implementation")));

int main(int argc, char **argv) /* main */
{
    parser = atoi;
    table[argc] =
        twin(argc) + other_file(argc) + public_name(argc) + atoi(argc > 1 ? argv[1] : "1");
    return puts("done") < 0;
}
