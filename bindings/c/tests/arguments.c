// A bad argument is an error, and changes nothing.

#include <math.h>

#include "check.h"
#include "walk.h"

// An address that is misaligned for anything but bytes.
static void *odd(void *pointer) {
    return (char *)pointer + 1;
}

// Makes every call with this handle, and with sound arguments otherwise.
static void expect_of_every_call(askless_status expected, askless_labeler *it) {
    askless_decision decision = ASKLESS_DECISION_INIT;
    askless_tally tally = ASKLESS_TALLY_INIT;
    askless_bound bound = ASKLESS_BOUND_INIT;
    float values[WALK_VALUES] = {0};
    const int16_t integers[WALK_VALUES] = {0};
    uint8_t bytes[ASKLESS_LEDGER_BYTES] = {0};
    int32_t label;
    uint32_t ticket;
    size_t size;
    EXPECT(expected, askless_push(it, values, WALK_VALUES, &decision));
    EXPECT(expected, askless_push_i16(it, integers, WALK_VALUES, &decision));
    EXPECT(expected, askless_audit(it, 0, 0.5f, &decision));
    EXPECT(expected, askless_answer(it, 0, 0));
    EXPECT(expected, askless_decline(it, 0));
    EXPECT(expected, askless_set_attended(it, true));
    EXPECT(expected, askless_end_task(it));
    EXPECT(expected, askless_window_features(it, values, WALK_VALUES));
    EXPECT(expected, askless_teach(it, values, WALK_VALUES, 0));
    EXPECT(expected, askless_classify(it, values, WALK_VALUES, &label));
    EXPECT(expected, askless_get_tally(it, &tally));
    EXPECT(expected, askless_get_bound(it, &bound));
    EXPECT(expected, askless_get_class_bound(it, 0, &bound));
    EXPECT(expected, askless_check_ticket(it, 0));
    EXPECT(expected, askless_get_open_ticket(it, &ticket));
    EXPECT(expected, askless_snapshot_size(it, &size));
    EXPECT(expected, askless_save(it, 0, bytes, sizeof bytes, &size));
    EXPECT(expected, askless_restore(it, 0, bytes, sizeof bytes));
    EXPECT(expected, askless_restore_finish(it));
    EXPECT(expected, askless_reopen(it, 0));
    EXPECT(expected, askless_save_ledger(it, bytes, sizeof bytes, &size));
    EXPECT(expected, askless_restore_ledger(it, bytes, sizeof bytes));
}

static void handles(askless_labeler *labeler) {
    void *other = allocate(WALK_BYTES);
    expect_of_every_call(ASKLESS_ERROR_NULL, NULL);
    expect_of_every_call(ASKLESS_ERROR_ALIGNMENT, odd(labeler));
    expect_of_every_call(ASKLESS_ERROR_HANDLE, memset(other, 0, WALK_BYTES));
    expect_of_every_call(ASKLESS_ERROR_HANDLE, memcpy(other, labeler, WALK_BYTES));
    free(other);
}

static void pointers(askless_labeler *it, void *bad, askless_status expected) {
    askless_decision decision = ASKLESS_DECISION_INIT;
    const float values[WALK_VALUES] = {0};
    const int16_t integers[WALK_VALUES] = {0};
    uint8_t bytes[ASKLESS_LEDGER_BYTES];
    int32_t label;
    EXPECT(expected, askless_push(it, bad, WALK_VALUES, &decision));
    EXPECT(expected, askless_push(it, values, WALK_VALUES, bad));
    EXPECT(expected, askless_push_i16(it, bad, WALK_VALUES, &decision));
    EXPECT(expected, askless_push_i16(it, integers, WALK_VALUES, bad));
    EXPECT(expected, askless_audit(it, 0, 0.5f, bad));
    EXPECT(expected, askless_teach(it, bad, WALK_VALUES, 0));
    EXPECT(expected, askless_classify(it, bad, WALK_VALUES, &label));
    EXPECT(expected, askless_classify(it, values, WALK_VALUES, bad));
    EXPECT(expected, askless_get_tally(it, bad));
    EXPECT(expected, askless_get_bound(it, bad));
    EXPECT(expected, askless_get_class_bound(it, 0, bad));
    EXPECT(expected, askless_get_open_ticket(it, bad));
    EXPECT(expected, askless_snapshot_size(it, bad));
    EXPECT(expected, askless_save(it, 0, bytes, sizeof bytes, bad));
    EXPECT(expected, askless_save_ledger(it, bytes, sizeof bytes, bad));
}

static void buffers(askless_labeler *it) {
    uint8_t bytes[159];
    size_t length;
    EXPECT(ASKLESS_ERROR_NULL, askless_save(it, 0, NULL, 8, &length));
    EXPECT(ASKLESS_ERROR_NULL, askless_restore(it, 0, NULL, 8));
    EXPECT(ASKLESS_ERROR_NULL, askless_save_ledger(it, NULL, 512, &length));
    EXPECT(ASKLESS_ERROR_NULL, askless_restore_ledger(it, NULL, 160));
    EXPECT(ASKLESS_ERROR_MEMORY, askless_save_ledger(it, bytes, sizeof bytes, &length));
    EXPECT(ASKLESS_ERROR_LENGTH, askless_restore(it, 0, bytes, (size_t)-1));
}

static void numbers(askless_labeler *it) {
    askless_decision decision = ASKLESS_DECISION_INIT;
    askless_bound bound = ASKLESS_BOUND_INIT;
    float values[WALK_VALUES] = {0};
    int32_t label;
    // No value is read until the length is known to be right.
    const size_t lengths[] = {0, WALK_VALUES - 1, WALK_VALUES + 1, 1u << 20, (size_t)-1};
    for (size_t index = 0; index < sizeof lengths / sizeof *lengths; index++) {
        EXPECT(ASKLESS_ERROR_LENGTH, askless_push(it, values, lengths[index], &decision));
        EXPECT(ASKLESS_ERROR_LENGTH, askless_teach(it, values, lengths[index], 0));
        EXPECT(ASKLESS_ERROR_LENGTH, askless_classify(it, values, lengths[index], &label));
    }
    EXPECT(ASKLESS_ERROR_RANGE, askless_teach(it, values, WALK_VALUES, 256));
    EXPECT(ASKLESS_ERROR_RANGE, askless_answer(it, 0, ASKLESS_NO_LABEL));
    EXPECT(ASKLESS_ERROR_STALE_TICKET, askless_answer(it, 0, 0));
    EXPECT(ASKLESS_ERROR_STALE_TICKET, askless_decline(it, 0));
    EXPECT(ASKLESS_ERROR_UNSUPPORTED, askless_audit(it, 0, 0.5f, &decision));
    EXPECT(ASKLESS_ERROR_UNSUPPORTED, askless_window_features(it, values, WALK_VALUES));
    EXPECT(ASKLESS_ERROR_UNSUPPORTED, askless_get_class_bound(it, 0, &bound));
    values[3] = NAN;
    EXPECT(ASKLESS_ERROR_NOT_FINITE, askless_push(it, values, WALK_VALUES, &decision));
    values[3] = -INFINITY;
    EXPECT(ASKLESS_ERROR_NOT_FINITE, askless_teach(it, values, WALK_VALUES, 0));
}

static void sizes(askless_labeler *it) {
    const float values[WALK_VALUES] = {0};
    const uint32_t wrong[] = {0, sizeof(askless_decision) - 1, sizeof(askless_decision) + 8, UINT32_MAX};
    for (size_t index = 0; index < sizeof wrong / sizeof *wrong; index++) {
        askless_decision decision = ASKLESS_DECISION_INIT;
        decision.size = wrong[index];
        EXPECT(ASKLESS_ERROR_STRUCT_SIZE, askless_push(it, values, WALK_VALUES, &decision));
    }
}

static void messages(void) {
    for (askless_status status = ASKLESS_OK; status <= ASKLESS_ERROR_VERSION; status++) {
        for (askless_status later = status + 1; later <= ASKLESS_ERROR_VERSION + 1; later++) {
            CHECK(strcmp(askless_message(status), askless_message(later)) != 0);
        }
    }
    CHECK(strstr(askless_message(ASKLESS_ERROR_STALE_TICKET), "ticket") != NULL);
    CHECK(strstr(askless_message(UINT32_MAX), "unknown") != NULL);
}

int main(void) {
    void *memory = allocate(WALK_BYTES);
    uint64_t spare[32] = {0};
    askless_labeler *labeler;
    size_t size;
    OK(askless_init(&labeler, walk_profile(), memory, WALK_BYTES, 1));
    run(labeler, WALK_VALUES, 500);
    uint8_t *before = snapshot(labeler, &size);

    handles(labeler);
    pointers(labeler, NULL, ASKLESS_ERROR_NULL);
    pointers(labeler, odd(spare), ASKLESS_ERROR_ALIGNMENT);
    buffers(labeler);
    numbers(labeler);
    sizes(labeler);
    messages();

    uint8_t *after = snapshot(labeler, &size);
    CHECK(memcmp(before, after, size) == 0);
    free(before);
    free(after);
    free(memory);
    return 0;
}
