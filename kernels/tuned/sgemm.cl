// C = alpha * A * B + beta * C for row-major matrices; A is m x k and B is k x n.
//
// A work-item keeps ROWS x COLUMNS sums in registers. Its columns are WIDTH apart, so each load of B is contiguous across
// the lanes. All lanes want the same words of A, and DEPTH adjacent ones at a time come through the uniform stream.
//
// The range is WIDTH by m / ROWS by n / (WIDTH * COLUMNS), and the divisions must be exact. With a WIDTH of 64, the four
// QPUs of a slice share their rows of A, and the slices share their columns of B.
#ifndef ROWS
#define ROWS 8
#endif
#ifndef COLUMNS
#define COLUMNS 4
#endif
#ifndef DEPTH
#define DEPTH 2
#endif
#ifndef WIDTH
#define WIDTH 64
#endif

#define UNROLLED _Pragma("unroll") for
#define ROLLED _Pragma("nounroll") for

void accumulate(float sums[ROWS][COLUMNS], __global const float *a, __global const float *b, int n, int k, int depth)
{
    float from_b[DEPTH][COLUMNS];
    UNROLLED (int step = 0; step < depth; step++, b += n)
        UNROLLED (int column = 0; column < COLUMNS; column++)
            from_b[step][column] = b[column * WIDTH];

    UNROLLED (int row = 0; row < ROWS; row++, a += k)
        UNROLLED (int step = 0; step < depth; step++)
            UNROLLED (int column = 0; column < COLUMNS; column++)
                sums[row][column] += a[step] * from_b[step][column];
}

__kernel void sgemm(int n, int k, float alpha, float beta,
                    __global const float *a, __global const float *b, __global float *c)
{
    int first_row = get_global_id(1) * ROWS;
    int first_column = get_global_id(2) * WIDTH * COLUMNS + get_global_id(0);
    a += first_row * k;
    b += first_column;
    c += first_row * n + first_column;

    float sums[ROWS][COLUMNS] = {{0.0f}};
    int left = k;
    ROLLED (; left >= DEPTH; left -= DEPTH, a += DEPTH, b += DEPTH * n)
        accumulate(sums, a, b, n, k, DEPTH);
    ROLLED (; left > 0; left--, a++, b += n)
        accumulate(sums, a, b, n, k, 1);

    UNROLLED (int row = 0; row < ROWS; row++)
        UNROLLED (int column = 0; column < COLUMNS; column++)
            sums[row][column] = alpha * sums[row][column] + beta * c[row * n + column * WIDTH];

    UNROLLED (int row = 0; row < ROWS; row++)
        UNROLLED (int column = 0; column < COLUMNS; column++)
            c[row * n + column * WIDTH] = sums[row][column];
}
