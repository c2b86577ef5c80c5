/* The addresses of Arm's MPS2 board, with the sizes of a small microcontroller. */
MEMORY {
    FLASH : ORIGIN = 0x00000000, LENGTH = 128K
    RAM : ORIGIN = 0x20000000, LENGTH = 64K
}
