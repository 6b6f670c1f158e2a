// A program to weigh: with no labeler, with one that LABELS, and with one that also SAVES and
// restores. It never runs. What it reads and writes is volatile, as a peripheral would be.

#include "tested.h"

volatile uint32_t port;

#ifdef LABELS
static uint64_t memory[TESTED_WORDS];
static askless_labeler *labeler;

static void label(const float *reading) {
    askless_decision decision = ASKLESS_DECISION_INIT;
    askless_tally tally = ASKLESS_TALLY_INIT;
    port = askless_push(labeler, reading, TESTED_VALUES, &decision);
    port = askless_answer(labeler, decision.ticket, (int32_t)port);
    port = askless_decline(labeler, port);
    port = askless_get_tally(labeler, &tally);
}
#endif

#ifdef SAVES
static void save_and_restore(void) {
    uint8_t page[64];
    size_t length;
    port = askless_save(labeler, port, page, sizeof page, &length);
    port = askless_restore(labeler, port, page, length);
    port = askless_restore_finish(labeler);
    port = askless_reopen(labeler, port);
}
#endif

int main(void) {
#ifdef LABELS
    port = askless_init(&labeler, tested_profile(), memory, sizeof memory, port);
#endif
    while (port) {
#ifdef LABELS
        label((const float *)port);
#endif
#ifdef SAVES
        save_and_restore();
#endif
    }
    return 0;
}
