// A ring of coroutines, each of which resumes the next. Usage: transfer STEPS
#include "testing.h"

#include <coroutine>

LEAF(step)

struct Runner {
    struct promise_type {
        Runner get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend()
        {
            return {};
        }
        std::suspend_always final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
    std::coroutine_handle<> handle;
};

struct HandOver : std::suspend_always {
    std::coroutine_handle<> next;
    std::coroutine_handle<> await_suspend(std::coroutine_handle<>)
    {
        return next;
    }
};

static Runner ring[3];
static long steps_left;

static Runner run(int next)
{
    while (steps_left-- > 0) {
        step();
        co_await HandOver{{}, ring[next].handle};
    }
}

int main(int argc, char **argv)
{
    steps_left = number(argv[argc - 1]);
    for (int i = 0; i < 3; i++)
        ring[i] = run((i + 1) % 3);
    ring[0].handle.resume();
    for (Runner &runner : ring)
        runner.handle.destroy();
    return 0;
}
