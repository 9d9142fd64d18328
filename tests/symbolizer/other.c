extern volatile int sink;

static __attribute__((noinline)) int twin(int n) /* twin */
{
    return sink - n;
}

int other_file(int n) /* other_file */
{
    return twin(n) + twin(sink);
}
