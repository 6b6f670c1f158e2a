// A labeler that saves to flash page by page, and keeps what it has learnt through a power cut.
//
// walk.h is written by `askless tune walk.csv --c walk.h`.

#include <stdio.h>
#include <string.h>

#include "walk.h"

enum { PAGE = 256 };

// Stands for the flash. A real firmware takes turns between two areas, so that one is always whole.
static uint8_t flash[WALK_BYTES];

static uint64_t memory[WALK_WORDS];
static askless_labeler *labeler;

static askless_status save(void) {
    uint8_t page[PAGE];
    for (size_t offset = 0, length = PAGE; length == PAGE; offset += length) {
        askless_status status = askless_save(labeler, offset, page, PAGE, &length);
        if (status != ASKLESS_OK) return status;
        memcpy(flash + offset, page, length);
    }
    return ASKLESS_OK;
}

static askless_status boot(uint64_t seed) {
    size_t size = 0;
    askless_status status = askless_init(&labeler, walk_profile(), memory, sizeof memory, seed);
    if (status == ASKLESS_OK) status = askless_snapshot_size(labeler, &size);
    if (status == ASKLESS_OK) status = askless_restore(labeler, 0, flash, size);
    if (status == ASKLESS_OK) status = askless_restore_finish(labeler);
    // The run may have gone on after the save, and spent the credit that it holds.
    if (status == ASKLESS_OK) return askless_reopen(labeler, seed);
    printf("starting afresh: %s\n", askless_message(status));
    return askless_init(&labeler, walk_profile(), memory, sizeof memory, seed);
}

int main(void) {
    const float sample[WALK_FEATURES] = {0};
    int32_t before, after;
    if (boot(1) || askless_teach(labeler, sample, WALK_FEATURES, 200)) return 1;
    if (askless_classify(labeler, sample, WALK_FEATURES, &before) || save()) return 1;

    memset(memory, 0xa5, sizeof memory); // The power goes.

    if (boot(2) || askless_classify(labeler, sample, WALK_FEATURES, &after)) return 1;
    printf("class %d before the cut, and %d after\n", (int)before, (int)after);
    return after != 200;
}
