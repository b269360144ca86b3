# One lookup at a time, going round a number of cache lines. 64 lines fit the TMU's cache and 256 the L2C; 512 come
# from SDRAM. The stall at each load is the latency.
# Uniforms: passes, the data, lines.
.include "loop.qinc"
.set ra_data, ra0
.set ra_lines, ra1

    mov r3, unif
    mov ra_data, unif
    mov ra_lines, unif
    ldi r1, 64
:pass
    mov r0, ra_data
    mov r2, ra_lines
:line
    mov t0s, r0
    add r0, r0, r1; ldtmu0
    repeat r2, r:line
    repeat r3, r:pass
    finish
