// Snapshots and ledgers, whole and damaged.

#include "check.h"
#include "every_part.h"
#include "walk.h"

static uint64_t first[EVERY_PART_WORDS], second[EVERY_PART_WORDS];
static askless_labeler *saved, *labeler;
static uint8_t *bytes;
static size_t size;

static void start_afresh(void) {
    OK(askless_init(&labeler, every_part_profile(), second, sizeof second, 2));
}

static askless_status restore(const uint8_t *from, size_t length, size_t chunk) {
    for (size_t offset = 0; offset < length; offset += chunk) {
        size_t left = length - offset;
        askless_status status = askless_restore(labeler, offset, from + offset, left < chunk ? left : chunk);
        if (status != ASKLESS_OK) return status;
    }
    return askless_restore_finish(labeler);
}

static askless_status usability(void) {
    askless_tally tally = ASKLESS_TALLY_INIT;
    return askless_get_tally(labeler, &tally);
}

static void chunks_of_any_size_give_the_same(void) {
    const size_t chunks[] = {1, 7, 256, size, size + 1};
    for (size_t index = 0; index < sizeof chunks / sizeof *chunks; index++) {
        size_t chunk = chunks[index], offset = 0, length;
        uint8_t *page = allocate(chunk);
        start_afresh();
        OK(restore(bytes, size, chunk));
        do {
            OK(askless_save(labeler, offset, page, chunk, &length));
            CHECK(memcmp(page, bytes + offset, length) == 0);
            offset += length;
        } while (length == chunk);
        CHECK(offset == size);
        EXPECT(ASKLESS_ERROR_RANGE, askless_save(labeler, size + 1, page, chunk, &length));
        free(page);
    }
}

static void a_save_cannot_span_a_change(void) {
    uint8_t page[64];
    size_t length;
    start_afresh();
    EXPECT(ASKLESS_ERROR_STATE, askless_save(labeler, 64, page, sizeof page, &length));
    OK(askless_save(labeler, 0, page, sizeof page, &length));
    OK(usability());
    OK(askless_save(labeler, 64, page, sizeof page, &length));
    run(labeler, EVERY_PART_VALUES, 1);
    EXPECT(ASKLESS_ERROR_STATE, askless_save(labeler, 128, page, sizeof page, &length));
}

static void chunks_must_come_in_order(void) {
    start_afresh();
    EXPECT(ASKLESS_ERROR_STATE, askless_restore(labeler, 64, bytes + 64, 64));
    EXPECT(ASKLESS_ERROR_STATE, askless_restore_finish(labeler));
    OK(askless_restore(labeler, 0, bytes, 64));
    EXPECT(ASKLESS_ERROR_STATE, usability());
    EXPECT(ASKLESS_ERROR_RANGE, askless_restore(labeler, 128, bytes + 128, 64));
    OK(askless_restore(labeler, 64, bytes + 64, size - 64));
    OK(askless_restore_finish(labeler));
    OK(usability());
}

static void damage_is_found_and_leaves_no_half_labeler(void) {
    uint8_t *changed = allocate(size + 1);
    for (size_t at = 0; at < size; at += at < 32 ? 1 : 41) {
        memcpy(changed, bytes, size);
        changed[at] ^= 0x80;
        start_afresh();
        CHECK(restore(changed, size, 100) != ASKLESS_OK);
        EXPECT(at < 16 ? ASKLESS_OK : ASKLESS_ERROR_STATE, usability());
    }
    memcpy(changed, bytes, size);
    changed[size] = 0;
    EXPECT(ASKLESS_ERROR_DAMAGED, restore(changed, size - 1, 100));
    EXPECT(ASKLESS_ERROR_DAMAGED, restore(changed, size + 1, 100));
    changed[4] = 99;
    EXPECT(ASKLESS_ERROR_VERSION, restore(changed, size, 100));
    EXPECT(ASKLESS_ERROR_STATE, usability());
    OK(restore(bytes, size, 100));
    OK(usability());
    free(changed);
}

static void another_profile_refuses_it_and_goes_on(void) {
    static uint64_t memory[WALK_WORDS];
    OK(askless_init(&labeler, walk_profile(), memory, sizeof memory, 1));
    EXPECT(ASKLESS_ERROR_OTHER_PROFILE, restore(bytes, size, 100));
    run(labeler, WALK_VALUES, 10);
}

static void a_ledger_carries_the_tally_on(void) {
    askless_tally before = ASKLESS_TALLY_INIT, after = ASKLESS_TALLY_INIT;
    uint8_t ledger[ASKLESS_LEDGER_BYTES];
    size_t length;
    OK(askless_save_ledger(saved, ledger, sizeof ledger, &length));
    start_afresh();
    EXPECT(ASKLESS_ERROR_DAMAGED, askless_restore_ledger(labeler, ledger, length - 1));
    OK(askless_restore_ledger(labeler, ledger, length));
    OK(askless_get_tally(saved, &before));
    OK(askless_get_tally(labeler, &after));
    CHECK(before.asked > 0 && after.asked == before.asked && after.samples == before.samples);
}

static void the_restored_labeler_goes_on_alike(void) {
    float features[EVERY_PART_FEATURES];
    start_afresh();
    run(labeler, EVERY_PART_VALUES, 50);
    OK(askless_window_features(labeler, features, EVERY_PART_FEATURES));
    EXPECT(ASKLESS_ERROR_LENGTH, askless_window_features(labeler, features, EVERY_PART_FEATURES + 1));
    OK(restore(bytes, size, 100));
    EXPECT(ASKLESS_ERROR_STATE, askless_window_features(labeler, features, EVERY_PART_FEATURES));
    CHECK(run(labeler, EVERY_PART_VALUES, 3000) == run(saved, EVERY_PART_VALUES, 3000));
}

int main(void) {
    OK(askless_init(&saved, every_part_profile(), first, sizeof first, 1));
    run(saved, EVERY_PART_VALUES, 3001);
    bytes = snapshot(saved, &size);
    CHECK(size < EVERY_PART_BYTES);

    chunks_of_any_size_give_the_same();
    a_save_cannot_span_a_change();
    chunks_must_come_in_order();
    damage_is_found_and_leaves_no_half_labeler();
    another_profile_refuses_it_and_goes_on();
    a_ledger_carries_the_tally_on();
    the_restored_labeler_goes_on_alike();
    free(bytes);
    return 0;
}
