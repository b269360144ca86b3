# One load into the VPM at a time, with a wait for each.
# Uniforms: passes, the data, the VDR's setup word.
.include "loop.qinc"

    mov r3, unif
    mov r0, unif
    mov vr_setup, unif
:pass
    mov vr_addr, r0
    mov -, vr_wait
    repeat r3, r:pass
    finish
