# All four special functions: 1/x + 1/sqrt(x) + 2^(log2(x) / 4), for each x from 1 up. A result is in r4 for the third
# instruction after the write, and is good to about four digits.
.include "common.qinc"

.macro special, function, operand
    mov function, operand
    nop
    nop
.endm

    start
    shr r1, r1, 2
    add r0, r1, elem_num
    add r0, r0, 1
    itof r0, r0
    special recip, r0
    mov r1, r4
    special recipsqrt, r0
    fadd r1, r1, r4
    special log, r0
    fmul r0, r4, 0.25
    special exp, r0
    fadd r1, r1, r4
    finish_with r1
