# Both TMUs, with lookups in flight together: table[3i] + table[575 - i].
# Uniforms: the output, this program's number, the table.
.include "common.qinc"

    start
    shl r0, elem_num, 2
    add r0, r0, r1
    mov r2, unif
    mul24 r1, r0, 3
    add t0s, r2, r1
    ldi r1, 575 * 4
    sub r1, r1, r0
    add t1s, r2, r1
    ldtmu0
    mov r0, r4; ldtmu1
    add r0, r0, r4
    finish_with r0
