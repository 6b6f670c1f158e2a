/* The micro:bit's memory. The MPS2 has more at the same addresses. The stack lies below all other
   RAM, so that on the micro:bit an overflow faults. */
MEMORY
{
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  STACK (rw) : ORIGIN = 0x20000000, LENGTH = 4K
  RAM   (rw) : ORIGIN = 0x20001000, LENGTH = 12K
}

ENTRY(reset)
stack_bottom = ORIGIN(STACK);
stack_top = ORIGIN(STACK) + LENGTH(STACK);
heap_end = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS
{
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .data : ALIGN(4) { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
  data_source = LOADADDR(.data);
  .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(8); end = .; } > RAM
}
