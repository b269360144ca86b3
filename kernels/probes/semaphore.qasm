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
    nop
    sub.setf r3, r3, 1
    brr.anynz -, r:ask
    nop
    sacq -, 1
    nop
    finish
:answer
    nop
    sacq -, 0
    sub.setf r3, r3, 1
    brr.anynz -, r:answer
    srel -, 1
    nop
    nop
    finish
