// Starts a Cortex-M with newlib, whose files and exit status reach QEMU by semihosting.

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern char stack_top[], data_source[], data_start[], data_end[], bss_start[], end[], heap_end[];
void initialise_monitor_handles(void);
int main(void);

static size_t distance(const char *from, const char *to) {
    return (uintptr_t)to - (uintptr_t)from;
}

// newlib's own takes the stack to lie above the heap.
void *_sbrk(ptrdiff_t more) {
    static char *top = end;
    if (more > (ptrdiff_t)distance(top, heap_end)) abort();
    top += more;
    return top - more;
}

void reset(void) {
#ifdef __ARM_FP
    // CPACR: full access to the floating-point unit.
    *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20;
    __asm__ volatile("dsb\n isb");
#endif
    memcpy(data_start, data_source, distance(data_start, data_end));
    memset(bss_start, 0, distance(bss_start, end));
    initialise_monitor_handles();
    _exit(main());
}

static void fault(void) {
    _exit(99);
}

__attribute__((section(".vectors"), used)) static const uintptr_t vectors[] = {
    (uintptr_t)stack_top, (uintptr_t)reset, (uintptr_t)fault, (uintptr_t)fault,
};
