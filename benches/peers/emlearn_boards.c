/* Times emlearn's nearest-neighbour code on a bare emulated board, for emlearn_boards.py.
 * It prints three numbers in hexadecimal: ticks to predict, ticks to scan, right answers. */

#include "data.h"

#define REGISTER(address) (*(volatile uint32_t *)(address))

#ifdef __ARM_ARCH_6M__ /* The nRF51's TIMER0, with 32 bits at 16 MHz. */
static void start_clock(void) {
    REGISTER(0x40008508) = 3;
    REGISTER(0x40008510) = 0;
    REGISTER(0x40008000) = 1;
}

static uint32_t ticks(void) {
    REGISTER(0x40008040) = 1;
    return REGISTER(0x40008540);
}
#else /* The MPS2's first timer, which counts down at 25 MHz. */
static void start_clock(void) {
    REGISTER(0x40000008) = REGISTER(0x40000004) = UINT32_MAX;
    REGISTER(0x40000000) = 1;
}

static uint32_t ticks(void) { return ~REGISTER(0x40000004); }
#endif

enum { SYS_WRITEC = 0x03, SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };

static void semihost(uint32_t operation, uintptr_t argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(uint64_t number) {
    for (int shift = 60; shift >= 0; shift -= 4) {
        semihost(SYS_WRITEC, (uintptr_t)&"0123456789abcdef"[number >> shift & 15]);
    }
    semihost(SYS_WRITEC, (uintptr_t)"\n");
}

static EmlNeighborsDistanceItem distances[STORED];

/* emlearn as it is meant to be called. It sorts all the distances. */
__attribute__((noipa)) static int16_t predict(const int16_t *query) {
    int16_t label = -1;
    eml_neighbors_predict(&model, query, FEATURES, distances, STORED, &label);
    return label;
}

/* Its distances, and then only the least of them: the cheapest way to use it for one neighbour. */
__attribute__((noipa)) static int16_t scan(const int16_t *query) {
    int nearest = 0;
    eml_neighbors_infer(&model, query, FEATURES, distances, STORED);
    for (int i = 1; i < STORED; i++) {
        nearest = distances[i].distance < distances[nearest].distance ? i : nearest;
    }
    return model.labels[nearest];
}

/* QEMU loads .data in place and starts with RAM cleared, so there is nothing to set up. */
void reset(void) {
    uint64_t predicting = 0, scanning = 0, right = 0;
    start_clock();
    for (int i = 0; i < QUERIES; i++) {
        const uint32_t start = ticks();
        const int16_t predicted = predict(&queries[i * FEATURES]);
        const uint32_t middle = ticks();
        const int16_t scanned = scan(&queries[i * FEATURES]);
        scanning += ticks() - middle;
        predicting += middle - start;
        right += predicted == truths[i] && scanned == truths[i];
    }
    print(predicting);
    print(scanning);
    print(right);
    semihost(SYS_EXIT, APPLICATION_EXIT);
}

__attribute__((section(".vectors"))) void (*const vectors[])(void) = {
    (void (*)(void))0x20004000, /* the top of the stack */
    reset,
};
