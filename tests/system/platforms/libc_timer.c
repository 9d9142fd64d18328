/* Does what a glibc would that sends SIGEV_THREAD timers by its own signal, 32. */
#include "testing.h"

#include <signal.h>
#include <sys/syscall.h>

enum {
    LIBC_SIGNAL = 32
};

static volatile int fired, strays;

static UNTRACED void on_timer(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)context;
    *(info->si_value.sival_ptr == &fired ? &fired : &strays) += 1;
}

/* glibc refuses this signal, so the kernel is asked to copy the action of another. */
static UNTRACED void install(void)
{
    unsigned long action[4];
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO}, NULL);
    REQUIRE(syscall(SYS_rt_sigaction, SIGUSR1, NULL, action, 8) == 0);
    REQUIRE(syscall(SYS_rt_sigaction, LIBC_SIGNAL, action, NULL, 8) == 0);
}

__attribute__((section(".preinit_array"), used)) static void (*const before_shim)(void) = install;

int main(void)
{
    int timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                             .sigev_signo = LIBC_SIGNAL,
                             .sigev_value.sival_ptr = (void *)&fired};
    REQUIRE(syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0);
    for (int i = 0; i < 5; i++) {
        syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1000000},
                NULL);
        spin_ms(30);
    }
    printf("%d %d\n", fired, strays);
    return 0;
}
