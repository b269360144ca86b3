# Adds a number to a row of 16 words. Uniforms: the row's address, this program's index, the number.
    mov ra0, unif
    mov r1, unif
    shl r0, elem_num, 2
    add t0s, ra0, r0
    mov r2, vpm_setup(1, 1, h32(0))
    add vw_setup, r2, r1
    nop; ldtmu0
.ifset WAIT_FOR_EVER
    sacq -, 3
.endif
    add vpm, r4, unif
    shl r1, r1, 7
    mov r2, vdw_setup_0(1, 16, dma_h32(0, 0))
    add vw_setup, r2, r1
    mov vw_addr, ra0
    mov -, vw_wait
    mov interrupt, 1
    nop; thrend
    nop
    nop
