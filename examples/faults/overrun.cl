// Running totals of each row, with a loop that goes one step too far. Run it, and it stops at the store.
__kernel void overrun(__global const int *in, __global int *totals, int width)
{
    int start = get_global_id(0) * width;
    int total = 0;
    for (int x = 0; x <= width; x++) {
        if (x < width)
            total += in[start + x];
        totals[start + x] = total;
    }
}
