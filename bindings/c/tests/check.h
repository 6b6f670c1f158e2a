// What the tests share. A failed check ends the program.

#ifndef CHECK_H
#define CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "askless.h"

#define CHECK(condition) check(condition, __FILE__, __LINE__, #condition, "is false")
#define EXPECT(expected, call) expect(expected, call, __FILE__, __LINE__, #call)
#define OK(call) EXPECT(ASKLESS_OK, call)

static inline void check(bool holds, const char *file, int line, const char *what, const char *how) {
    if (holds) return;
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, what, how);
    exit(1);
}

static inline void expect(askless_status expected, askless_status found, const char *file, int line,
                          const char *call) {
    check(found == expected, file, line, call, askless_message(found));
}

// Exactly so many bytes, so that the address sanitizer sees any access beyond them.
static inline void *allocate(size_t bytes) {
    void *block = malloc(bytes);
    CHECK(block != NULL);
    return block;
}

// A seeded stream of numbers: Knuth's linear congruential generator.
static inline uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}

// Pushes so many readings of a slow wave, and answers at once. Returns a digest of the decisions.
static inline uint32_t run(askless_labeler *labeler, size_t values, int readings) {
    uint32_t digest = 0;
    for (int tick = 0; tick < readings; tick++) {
        askless_decision decision = ASKLESS_DECISION_INIT;
        float reading[16];
        for (size_t axis = 0; axis < values; axis++) reading[axis] = (float)(tick % 200) / 200;
        OK(askless_push(labeler, reading, values, &decision));
        if (decision.action == ASKLESS_ASK) OK(askless_answer(labeler, decision.ticket, tick % 200 < 90));
        digest = digest * 31 + decision.action + decision.ticket + (uint32_t)decision.label;
    }
    return digest;
}

// A whole snapshot, to be freed.
static inline void *snapshot(askless_labeler *labeler, size_t *size) {
    size_t length;
    OK(askless_snapshot_size(labeler, size));
    void *whole = allocate(*size);
    OK(askless_save(labeler, 0, whole, *size, &length));
    CHECK(length == *size);
    return whole;
}

#endif
