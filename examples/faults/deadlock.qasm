# A consumer that waits for its producer while it holds the mutex that the producer needs. Run it, and look at Waits.
.set ready, 1

    mov ra0, unif               # the buffer
    mov.setf -, unif            # this program's number
    brr.anynz -, r:producer
    nop
    nop
    nop

:consumer
    mov -, mutex
    sacq -, ready               # The fault: this belongs before the line above.
    mov vw_setup, vdw_setup_0(1, 16, dma_h32(0, 0))
    mov vw_addr, ra0
    read vw_wait
    mov mutex, 0
    thrend
    nop
    nop

:producer
    mov -, mutex
    mov vw_setup, vpm_setup(1, 1, h32(0))
    mov vpm, elem_num
    mov mutex, 0
    srel -, ready
    thrend
    nop
    nop
