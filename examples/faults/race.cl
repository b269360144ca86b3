// Reverses each group's values through local memory, but forgets the barrier. Tick Checks, and run it.
__kernel void race(__global int *values)
{
    __local int shared[64];
    int id = get_local_id(0);
    shared[id] = values[get_global_id(0)];
    values[get_global_id(0)] = shared[63 - id];
}
