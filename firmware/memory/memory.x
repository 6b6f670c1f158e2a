/* What the boards share; cortex-m-rt includes a file of this name.

   The stack lies below all other RAM, so an overflow faults and corrupts nothing. */
_stack_end = ORIGIN(STACK);
_stack_start = ORIGIN(STACK) + LENGTH(STACK);

_flash_used = LOADADDR(.data) + SIZEOF(.data) - ORIGIN(FLASH);
_statics_used = ADDR(.bss) + SIZEOF(.bss) - ADDR(.data);
