# Two QPUs pass two semaphores back and forth. Each sees the other's release in the next slot, so a pass takes no
# longer than its seven instructions.
# Uniforms: passes, this program's number.
.include "loop.qinc"

    mov r3, unif
    mov.setf -, unif
    brr.anynz -, r:answer
    nop
    nop
    nop
:ask
    srel -, 0
    sacq -, 1
    repeat r3, r:ask
    finish
:answer
    sacq -, 0
    srel -, 1
    repeat r3, r:answer
    finish
