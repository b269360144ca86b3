// Two interleaved 24-bit hashes of each seed.
__kernel void hash24(__global const uint *seeds, __global uint *hashes, int rounds)
{
    size_t i = get_global_id(0);
    uint a = seeds[i], b = i;
    for (int round = 0; round < rounds; round++) {
        a = ((a << 5) + b) & 0xffffff;
        b = ((b << 3) - (a >> 2)) & 0xffffff;
    }
    hashes[i] = a ^ b;
}
