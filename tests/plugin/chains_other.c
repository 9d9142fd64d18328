/* The other file of chains.c. */
struct pair {
    long first, second;
};

long pong(long left);

__attribute__((noinline)) long ping_in_other_file(long left)
{
    return pong(left - 1);
}

__attribute__((noinline)) struct pair make_in_other_file(long value)
{
    return (struct pair){value, -value};
}

__attribute__((noinline)) void call_in_other_file(void (*callback)(void))
{
    callback();
}
