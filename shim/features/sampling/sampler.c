#include "shim/features/sampling/sampler.h"

THREAD_LOCAL struct sampler *this_sampler;
static struct sampler *samplers;

struct sampler *samplers_first(void)
{
    return LOAD(samplers);
}

static struct sampler *take_free(uint32_t tid)
{
    for (struct sampler *sampler = samplers_first(); sampler; sampler = sampler->next) {
        uint32_t none = 0;
        if (!LOAD(sampler->tid) && SWAP_IF(sampler->tid, none, tid))
            return sampler;
    }
    struct sampler *sampler = system_map(sizeof *sampler);
    if (sampler) {
        sampler->tid = tid;
        PUSH_SHARED(samplers, sampler, next);
    }
    return sampler;
}

struct sampler *sampler_claim(void)
{
    if (this_sampler)
        return this_sampler;
    struct sampler *sampler = take_free((uint32_t)SYS(SYS_gettid));
    if (sampler) {
        sampler->timer = NO_TIMER;
        sampler->perf_clock = (struct perf_clock){0};
        sampler->perf_was_refused = false;
        sampler->last_sampled = NULL;
        sampler->allocations_to_skip = 0;
    }
    return this_sampler = sampler;
}

void sampler_release(void)
{
    struct sampler *sampler = this_sampler;
    this_sampler = NULL;
    IN_ORDER();
    PUBLISH(sampler->tid, 0);
}

void samplers_forget_parent(void)
{
    this_sampler = NULL;
    for (struct sampler *sampler = samplers; sampler; sampler = sampler->next) {
        sampler->watch = (struct watch){0};
        sampler->tid = 0;
    }
}
