#include "shim/core/feature.h"

#include "format/control.h"
#include "shim/file/state.h"
#include "shim/os/settings.h"

const struct feature *features[FEATURE_ROOM], *call_followers[FEATURE_ROOM];

static void add_once(const struct feature **list, const struct feature *feature)
{
    for (int i = 0; i < FEATURE_ROOM - 1; i++) {
        const struct feature *present = NULL;
        if (SWAP_IF(list[i], present, feature) || present == feature)
            return;
    }
}

void feature_enable(const struct feature *feature)
{
    add_once(features, feature);
    if (feature->follows_calls && feature->follows_calls(&settings.options))
        add_once(call_followers, feature);
    if (process_has_profile())
        control_announce(&arena->process.control);
}
