# Each QPU stores a row of its own: a value, plus its number.
.include <vc4.qinc>
mov r0, unif
mov r1, unif
mov r2, unif
add r2, r2, r1
ldi r3, vpm_setup(1, 1, h32(0))
add vw_setup, r3, r1
mov vpm, r2
shl r2, r1, 7
ldi r3, vdw_setup_0(1, 16, dma_h32(0, 0))
add vw_setup, r3, r2
shl r2, r1, 6
add vw_addr, r0, r2
mov -, vw_wait
thrend
nop
nop
