typedef struct { int scale; float2 shift; } Step;

constant int squares[4] = {0, 1, 4, 9};

kernel void other(global int* out) { out[0] = 0; }

kernel void sample(global const int* in, constant uchar* bytes, global const float* noise, Step step, int2 pair,
                   ulong wide, local int* tile, global int* out, global float* halves) {
    const int i = get_global_id(0) - get_global_offset(0), own = get_local_id(0);
    tile[own] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[3 - own] * step.scale + squares[own] + bytes[i] + pair.y + (int)(wide >> 60) + get_global_id(0) + BIAS;
    halves[i] = noise[i] * 0.0f + step.shift.y * i;
}
