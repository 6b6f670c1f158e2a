// Makes the calls that the file `script` lists, and writes what each gives to the file `results`.
// Both are little-endian 32-bit words. tests/e2e/boards/c/script.rs writes the one and checks the other.

#include <stdio.h>
#include <stdlib.h>

#include "tested.h"

enum { INIT, PUSH, PUSH_I16, ANSWER, DECLINE, TEACH, CLASSIFY, REPORT, SAVE, RESTORE, REOPEN };
enum { CHUNK = 52 };

static uint64_t memory[TESTED_WORDS];
static askless_labeler *labeler;
static FILE *script, *results;

static void take(void *to, size_t bytes) {
    if (fread(to, 1, bytes, script) != bytes) exit(2);
}

static uint32_t word(void) {
    uint32_t value;
    take(&value, sizeof value);
    return value;
}

static void put(uint64_t value) {
    uint32_t low = (uint32_t)value;
    fwrite(&low, sizeof low, 1, results);
}

static void must(askless_status status) {
    if (status == ASKLESS_OK) return;
    fprintf(stderr, "%s\n", askless_message(status));
    exit(1);
}

// The latest sample's features: the reading itself, unless there is a window.
static float features[TESTED_FEATURES > TESTED_VALUES ? TESTED_FEATURES : TESTED_VALUES];

static void push(bool as_integers) {
    askless_decision decision = ASKLESS_DECISION_INIT;
    take(features, TESTED_VALUES * sizeof(float));
    if (as_integers) {
        int16_t integers[TESTED_VALUES];
        for (size_t axis = 0; axis < TESTED_VALUES; axis++) integers[axis] = (int16_t)features[axis];
        must(askless_push_i16(labeler, integers, TESTED_VALUES, &decision));
    } else {
        must(askless_push(labeler, features, TESTED_VALUES, &decision));
    }
    put(decision.action);
    if (decision.action == ASKLESS_NO_SAMPLE) return;
    put(decision.sample);
    put((uint32_t)decision.label);
    put(decision.ticket);
    if (tested_profile()->window_length) must(askless_window_features(labeler, features, TESTED_FEATURES));
}

static void classify(void) {
    int32_t label;
    must(askless_classify(labeler, features, TESTED_FEATURES, &label));
    put((uint32_t)label);
}

static void report(void) {
    askless_tally tally = ASKLESS_TALLY_INIT;
    askless_bound bound = ASKLESS_BOUND_INIT;
    must(askless_get_tally(labeler, &tally));
    (void)askless_get_bound(labeler, &bound); // PLAL has none, which leaves the zeros.
    const uint64_t counts[] = {
        tally.samples, tally.asked,     tally.answered, tally.missing,    tally.caught,   tally.inferred,
        tally.joined,  tally.unlabeled, tally.clipped,  bound.most_wrong, bound.estimate, bound.horizon,
    };
    for (size_t index = 0; index < sizeof counts / sizeof *counts; index++) put(counts[index]);
}

static void save(void) {
    uint8_t chunk[CHUNK];
    for (size_t offset = 0, length = CHUNK; length == CHUNK; offset += length) {
        must(askless_save(labeler, offset, chunk, CHUNK, &length));
        fwrite(chunk, 1, length, results);
    }
}

static void restore(void) {
    uint8_t chunk[CHUNK];
    size_t size;
    must(askless_snapshot_size(labeler, &size));
    for (size_t offset = 0; offset < size; offset += CHUNK) {
        size_t length = size - offset < CHUNK ? size - offset : CHUNK;
        take(chunk, length);
        must(askless_restore(labeler, offset, chunk, length));
    }
    must(askless_restore_finish(labeler));
}

int main(void) {
    script = fopen("script", "rb");
    results = fopen("results", "wb");
    if (!script || !results) return 2;
    for (uint32_t call; fread(&call, sizeof call, 1, script) == 1;) {
        uint32_t ticket;
        switch (call) {
        case INIT: must(askless_init(&labeler, tested_profile(), memory, sizeof memory, word())); break;
        case PUSH: push(false); break;
        case PUSH_I16: push(true); break;
        case ANSWER: ticket = word(); put(askless_answer(labeler, ticket, (int32_t)word())); break;
        case DECLINE: put(askless_decline(labeler, word())); break;
        case TEACH: must(askless_teach(labeler, features, TESTED_FEATURES, (int32_t)word())); break;
        case CLASSIFY: classify(); break;
        case REPORT: report(); break;
        case SAVE: save(); break;
        case RESTORE: restore(); break;
        case REOPEN: must(askless_reopen(labeler, word())); break;
        default: return 2;
        }
    }
    return fclose(results) != 0;
}
