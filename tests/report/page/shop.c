/* Serves 30 orders, of which 7 and 21 are slow, while another thread holds their lock. */
#include "testing.h"
#include "treeprof.h"

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t is_held;
static void *volatile kept;

static NOINLINE void *count_stock(void *unused)
{
    pthread_mutex_lock(&stock_lock);
    sleep_ms(20); /* If both threads reach the barrier at once, neither wakes the other. */
    pthread_barrier_wait(&is_held);
    sleep_ms(300);
    pthread_mutex_unlock(&stock_lock);
    return unused;
}

static NOINLINE void reserve(void)
{
    pthread_mutex_lock(&stock_lock);
    pthread_mutex_unlock(&stock_lock);
}

static NOINLINE void remember(void)
{
    kept = malloc(100000);
}

static NOINLINE void write_receipt(int file)
{
    REQUIRE(write(file, "thanks\n", 7) == 7);
}

static NOINLINE void take_order(long id, int file)
{
    TREEPROF_RECORD("order", id);
    TREEPROF_GAUGE("waiting", 30 - id, "orders");
    reserve();
    remember();
    if (id == 21)
        sleep_ms(900);
    write_receipt(file);
}

int main(void)
{
    int file = open("receipts.txt", O_WRONLY | O_CREAT, 0600);
    pthread_barrier_init(&is_held, NULL, 2);
    for (long id = 0; id < 30; id++) {
        if (id == 7) {
            start_thread(count_stock, NULL);
            pthread_barrier_wait(&is_held);
        }
        take_order(id, file);
    }
    return 0;
}
