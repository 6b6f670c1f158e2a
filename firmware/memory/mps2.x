/* MPS2 with the AN386 image. Its "flash" is RAM that the board loads at power-up. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 4M
  STACK : ORIGIN = 0x20000000, LENGTH = 8K
  RAM   : ORIGIN = 0x20002000, LENGTH = 4M - 8K
}
