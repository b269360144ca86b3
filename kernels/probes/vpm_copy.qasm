# Sixteen instructions that each read and write the VPM, with FIRST nops before them and BETWEEN after each.
# Uniforms: passes.
.include "loop.qinc"
.ifset FIRST
.else
.set FIRST, 2
.set BETWEEN, 2
.endif

    mov r3, unif
:pass
    ldi vw_setup, vpm_setup(0, 1, h32(16))
    ldi vr_setup, vpm_setup(16, 1, h32(0))
.rep i, FIRST
    nop
.endr
.rep i, 16
    mov vpm, vpm
  .rep j, BETWEEN
    nop
  .endr
.endr
    repeat r3, r:pass
    finish
