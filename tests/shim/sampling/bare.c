/* Compiled with or without unwind data. */
void bare(long rounds);

void bare(long rounds)
{
    volatile long counter[32];
    for (counter[0] = 0; counter[0] < rounds; counter[0]++)
        continue;
}
