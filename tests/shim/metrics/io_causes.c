/* A known amount of each cause of wait that --with io tells apart. */
#include "known.h"

#include <poll.h>
#include <sys/epoll.h>

static int channel[2];

static NOINLINE void nap(void)
{
    ACCOUNTED(for (int i = 0; i < 10; i++) sleep_ms(20));
}

static NOINLINE void watch(void)
{
    struct epoll_event event;
    int set = epoll_create1(0);
    ACCOUNTED(REQUIRE(epoll_wait(set, &event, 1, 100) == 0 && poll(NULL, 0, 100) == 0));
}

static UNTRACED void *send_slowly(void *unused)
{
    for (int i = 0; i < 8; i++) {
        sleep_ms(50);
        REQUIRE(write(channel[1], "line\n", 5) == 5);
    }
    return unused;
}

static NOINLINE void receive(void)
{
    char line[5];
    ACCOUNTED(for (int i = 0; i < 4; i++) REQUIRE(read(channel[0], line, sizeof line) == 5));
}

static NOINLINE void receive_lines(void)
{
    char line[16];
    FILE *stream = fdopen(channel[0], "r");
    ACCOUNTED(for (int i = 0; i < 4; i++) REQUIRE(fgets(line, sizeof line, stream)));
}

/* Time in the kernel, but no wait. */
static NOINLINE void read_zeros(void)
{
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    long end = read_ns(CLOCK_THREAD_CPUTIME_ID) + 300 * MS;
    ACCOUNTED(while (read_ns(CLOCK_THREAD_CPUTIME_ID) < end) for (int i = 0; i < 1000; i++)
                  REQUIRE(read(zeros, buffer, sizeof buffer) > 0));
}

static NOINLINE void spin(void)
{
    ACCOUNTED(spin_ms(200));
}

int main(void)
{
    REQUIRE(pipe(channel) == 0);
    nap();
    watch();
    pthread_t sender = start_thread(send_slowly, NULL);
    receive();
    receive_lines();
    read_zeros();
    spin();
    pthread_join(sender, NULL);
}
