# An instruction takes four clocks, and a branch costs only its delay slots: 105 slots a pass.
# Uniforms: passes.
.include "loop.qinc"

    mov r3, unif
:pass
.rep i, 100
    nop
.endr
    repeat r3, r:pass
    finish
