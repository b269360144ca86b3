# Four vectors read straight after their setup. Only the first stalls.
# Uniforms: passes.
.include "loop.qinc"

    mov r3, unif
:pass
    ldi vr_setup, vpm_setup(4, 1, h32(0))
.rep i, 4
    mov r0, vpm
.endr
    repeat r3, r:pass
    finish
