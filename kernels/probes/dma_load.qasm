# One load into the VPM at a time, with a wait for each.
# Uniforms: passes, the data, the VDR's setup word.
.include "loop.qinc"

    mov r3, unif
    mov r0, unif
    mov vr_setup, unif
:pass
    sub.setf r3, r3, 1
    brr.anynz -, r:pass
    nop
    mov vr_addr, r0
    mov -, vr_wait
    finish
