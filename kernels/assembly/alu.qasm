# Both ALUs, flags and a loop: the greatest common divisor of 360 and each number from 1 up, by subtraction.
.include "common.qinc"

    start
    mov r0, rb_index
    shl r0, r0, 4
    add r0, r0, elem_num
    add r0, r0, 1
    ldi r1, 360
:again
    sub.setf r2, r0, r1
    brr.anynz -, r:again
    min r0, r0, r1; mov r3, r0          # In the delay slots: the pair becomes (smaller, difference),
    max r3, r3, r1
    sub.ifnz r1, r3, r0                 # but for the lanes that have finished.
    finish_with r0
