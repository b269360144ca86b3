# Uniforms read back to back from SDRAM. The stream fetches only two words ahead, so each new line stalls it.
# Uniforms: passes, 64 words for each.
.include "loop.qinc"

    mov r3, unif
    mov unif_addr, unif
    nop
    nop
:pass
.rep i, 63
    mov r0, unif
.endr
    sub.setf r3, r3, 1; read unif
    brr.anynz -, r:pass
    nop
    nop
    nop
    finish
