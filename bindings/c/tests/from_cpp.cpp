// The header and two profiles serve C++ too.

#include <vector>

#include "check.h"
#include "every_part.h"
#include "walk.h"

static_assert(WALK_BYTES > 8000, "the size is a constant");

int main() {
    std::vector<uint64_t> memory(EVERY_PART_WORDS);
    askless_labeler *labeler = nullptr;
    askless_tally tally = ASKLESS_TALLY_INIT;
    askless_bound bound = ASKLESS_BOUND_INIT;
    const askless_settings settings = ASKLESS_SETTINGS_INIT;
    OK(askless_init(&labeler, every_part_profile(), memory.data(), EVERY_PART_BYTES, 1));
    run(labeler, EVERY_PART_VALUES, 1000);
    OK(askless_get_tally(labeler, &tally));
    OK(askless_get_bound(labeler, &bound));
    CHECK(tally.samples > 200 && settings.tickets == walk_profile()->settings->tickets);
}
