# The uniform stream as a broadcast load: Horner's rule in the lane's number, with four coefficients from memory.
# Uniforms: the output, this program's number, the coefficients of every program.
.include "common.qinc"

    start
    shr r1, r1, 2
    add unif_addr, r1, unif
    ldi r0, 0                           # No uniform may be read for two instructions.
    mov r1, elem_num
.rep i, 4
    mul24 r0, r0, r1
    add r0, r0, unif
.endr
    finish_with r0
