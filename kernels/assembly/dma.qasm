# The VDR and the VDW: each program loads one column of a 16 x 12 matrix into a row of the VPM, so the output is the
# transpose. Uniforms: the output, this program's number, the matrix.
.include "common.qinc"

    start
    mov r0, rb_index
    ldi vr_setup, 0x90000000 + 12 * 4               # The pitch of the rows in memory.
    ldi r2, vdr_setup_0(0, 1, 16, vdr_h32(1, 16, 0))  # Sixteen rows of one word, down column p from row 16.
    add vr_setup, r0, r2
    shl r1, r0, 2
    add vr_addr, r1, unif
    mov -, vr_wait
    ldi r2, vpm_setup(1, 1, v32(16, 0))
    add vr_setup, r0, r2
    finish_with vpm
