# The VPM at a narrow width: four vectors go in as packed bytes, and come out as one vector of words.
.include "common.qinc"

    start
    mov r0, rb_index
    shl r1, r0, 2
    ldi r2, vpm_setup(4, 1, h8p(0, 0))
    add vw_setup, r1, r2
    add r1, elem_num, r0
    ldi r2, 16
.rep i, 4
    mov vpm, r1; v8adds r1, r1, r2
.endr
    ldi r2, vpm_setup(1, 1, h32(0))
    add vr_setup, r0, r2
    finish_with vpm
