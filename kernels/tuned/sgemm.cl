// C = alpha * A * B + beta * C for row-major matrices; A is m x k and B is k x n.
//
// A work-item keeps a block of ROWS x COLUMNS sums in registers, so m and n must be multiples of those. Its columns are
// n / COLUMNS apart, which makes each load of B contiguous across the lanes. All lanes want the same words of A, and
// DEPTH adjacent ones at a time come through the uniform stream.
#ifndef ROWS
#define ROWS 8
#endif
#ifndef COLUMNS
#define COLUMNS 3
#endif
#ifndef DEPTH
#define DEPTH 3
#endif

#define UNROLLED _Pragma("unroll") for

inline void accumulate(float sums[ROWS][COLUMNS], __global const float *a, __global const float *b,
                       int n, int k, int depth)
{
    float from_b[DEPTH][COLUMNS];
    UNROLLED (int step = 0; step < depth; step++)
        UNROLLED (int column = 0; column < COLUMNS; column++)
            from_b[step][column] = b[step * n + column * get_global_size(0)];

    UNROLLED (int row = 0; row < ROWS; row++)
        UNROLLED (int step = 0; step < depth; step++)
            UNROLLED (int column = 0; column < COLUMNS; column++)
                sums[row][column] += a[row * k + step] * from_b[step][column];
}

__kernel void sgemm(int n, int k, float alpha, float beta,
                    __global const float *a, __global const float *b, __global float *c)
{
    a += get_global_id(1) * ROWS * k;
    b += get_global_id(0);
    c += get_global_id(1) * ROWS * n + get_global_id(0);

    float sums[ROWS][COLUMNS] = {{0.0f}};
    int done = 0;
    _Pragma("nounroll") for (; done + DEPTH <= k; done += DEPTH)
        accumulate(sums, a + done, b + done * n, n, k, DEPTH);
    _Pragma("nounroll") for (; done < k; done++)
        accumulate(sums, a + done, b + done * n, n, k, 1);

    UNROLLED (int row = 0; row < ROWS; row++)
        UNROLLED (int column = 0; column < COLUMNS; column++)
            sums[row][column] = alpha * sums[row][column] + beta * c[row * n + column * get_global_size(0)];

    UNROLLED (int row = 0; row < ROWS; row++)
        UNROLLED (int column = 0; column < COLUMNS; column++)
            c[row * n + column * get_global_size(0)] = sums[row][column];
}
