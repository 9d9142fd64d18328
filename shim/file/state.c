#include "shim/file/state.h"

#include "shim/os/system.h"

uint32_t process_generation;
struct wiped_state *wiped;

bool process_has_profile(void)
{
    uint32_t state = wiped ? LOAD(wiped->state) : PROFILE_UNSTARTED;
    return state == PROFILE_RECORDING ||
           (state == PROFILE_STARTING && wiped->has_file && wiped->starter == SYS(SYS_gettid));
}
