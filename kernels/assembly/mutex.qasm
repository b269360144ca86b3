# The mutex: every program adds its lanes' numbers to the same 16 counters in memory, ten times, through the same row
# of the VPM. Uniforms: the counters.

    mov r0, unif
    ldi r3, 10
    ldi vr_setup, vdr_setup_0(3, 16, 1, vdr_h32(1, 0, 0))
    ldi vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0))
:again
    mov.always -, mutex
    mov vr_addr, r0
    mov -, vr_wait
    ldi vr_setup, vpm_setup(1, 1, h32(0))
    ldi vw_setup, vpm_setup(1, 1, h32(0))
    mov r1, vpm
    add r1, r1, elem_num
    mov vpm, r1
    mov vw_addr, r0
    mov -, vw_wait
    mov mutex, r0
    sub.setf r3, r3, 1
    brr.anynz -, r:again
    nop
    nop
    nop
    nop; thrend
    nop
    nop
