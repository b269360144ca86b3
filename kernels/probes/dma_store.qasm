# One store from the VPM at a time, with a wait for each.
# Uniforms: passes, the data, the VDW's setup word.
.include "loop.qinc"

    # What is stored makes no difference to the time, but it should not be garbage.
    ldi vw_setup, vpm_setup(1, 1, h32(0))
.rep row, 64
    mov vpm, 0
.endr
    mov r3, unif
    mov r0, unif
    mov vw_setup, unif
    ldi vw_setup, vdw_setup_1(0)
:pass
    sub.setf r3, r3, 1
    brr.anynz -, r:pass
    nop
    mov vw_addr, r0
    mov -, vw_wait
    finish
