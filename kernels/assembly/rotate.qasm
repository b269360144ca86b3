# Rotation and r5: the running totals of a vector's lanes in four steps, plus 1000 times its first lane.
.include "common.qinc"

    start
    add r0, elem_num, rb_index
    mov r5rep, r0
.rep step, 4
    sub.setf -, elem_num, 1 << step
    mov r1, r0 >> (1 << step)
    add.ifnn r0, r0, r1
.endr
    ldi r1, 1000
    mul24 r1, r1, r5
    add r0, r0, r1
    finish_with r0
