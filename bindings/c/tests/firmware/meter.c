// Measures a Cortex-M program: the SysTick ticks that it spends on samples and answers, and its
// deepest stack. The linker sends those calls through here.

#include <stdio.h>

#include "askless.h"

#define SYSTICK ((volatile uint32_t *)0xe000e010)
enum { CONTROL, RELOAD, CURRENT, TICK_MASK = 0xffffff, PAINT = 0x5a };

extern char stack_bottom[], stack_top[];
static uint32_t ticks;

askless_status __real_askless_push(askless_labeler *, const float *, size_t, askless_decision *);
askless_status __real_askless_answer(askless_labeler *, uint32_t, int32_t);
int __real_main(void);

askless_status __wrap_askless_push(askless_labeler *it, const float *reading, size_t length,
                                   askless_decision *decision) {
    uint32_t start = SYSTICK[CURRENT];
    askless_status status = __real_askless_push(it, reading, length, decision);
    ticks += (start - SYSTICK[CURRENT]) & TICK_MASK;
    return status;
}

askless_status __wrap_askless_answer(askless_labeler *it, uint32_t ticket, int32_t label) {
    uint32_t start = SYSTICK[CURRENT];
    askless_status status = __real_askless_answer(it, ticket, label);
    ticks += (start - SYSTICK[CURRENT]) & TICK_MASK;
    return status;
}

int __wrap_main(void) {
    // All but the frames that are in use.
    size_t size = (uintptr_t)stack_top - (uintptr_t)stack_bottom, unused = 0;
    for (size_t at = 0; at < size - 128; at++) ((volatile char *)stack_bottom)[at] = PAINT;
    SYSTICK[RELOAD] = TICK_MASK;
    SYSTICK[CONTROL] = 5; // Counts down, by the processor's clock.
    int status = __real_main();
    while (stack_bottom[unused] == PAINT) unused++;
    fprintf(stderr, "%lu %u\n", (unsigned long)ticks, (unsigned)(size - unused));
    return status;
}
