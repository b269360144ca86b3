# Pack and unpack: swaps the red and blue of RGBA pixels, and doubles their green with saturation.
# Uniforms: the output, this program's number, the pixels.
.include "common.qinc"
.set ra_pixel, ra1
.set ra_result, ra2

    start
    shl r0, elem_num, 2
    add r0, r0, r1
    add t0s, r0, unif
    ldtmu0
    mov ra_pixel, r4
    mov ra_result, r4
    mov ra_result.8ai, ra_pixel.8ci
    mov ra_result.8ci, ra_pixel.8ai
    shl ra_result.8bsi, ra_pixel.8bi, 1
    nop
    finish_with ra_result
