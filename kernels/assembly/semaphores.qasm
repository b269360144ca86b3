# Semaphores: every program writes a row of the VPM and signals. Program 0 waits for them all,
# and stores the sum of the rows.
# Uniforms: the output, this program's number, how many programs there are.
.include "common.qinc"
.set rb_count, rb1

    start
    mov rb_count, unif
    mov.setf r0, rb_index
    ldi r1, vpm_setup(1, 1, h32(16))
    add vw_setup, r0, r1
    add vpm, elem_num, r0
    add vr_setup, r0, r1                # Reading the row back proves that the write has landed.
    mov -, vpm
    brr.allz -, r:gather
    srel -, 0
    mov r3, rb_count
    ldi r0, 0
    nop; thrend
    nop
    nop
:gather
    sub.setf r3, r3, 1
    brr.anynz -, r:gather
    sacq -, 0
    nop
    nop
    mov r3, rb_count
:sum
    mov vr_setup, r1
    sub.setf r3, r3, 1
    brr.anynz -, r:sum
    add r0, r0, vpm
    add r1, r1, 1
    nop
    finish_with r0
