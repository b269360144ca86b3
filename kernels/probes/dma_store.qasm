# One store from the VPM at a time, with a wait for each.
# Uniforms: passes, the data, the VDW's setup word.
.include "loop.qinc"

    mov r3, unif
    mov r0, unif
    mov vw_setup, unif
    ldi vw_setup, vdw_setup_1(0)
:pass
    mov vw_addr, r0
    mov -, vw_wait
    repeat r3, r:pass
    finish
