/* cuBLAS. Sizes fit an int, because no dimension exceeds MAX_DIMENSION. */
#include "cuda/queue.h"

/* The routine for a type. All arrays and scalars are passed as pointers to void. */
#define EITHER(q, first, one, other, ...)                                                                    \
    ((first) ? CUBLAS(q, one, (q)->blas, __VA_ARGS__) : CUBLAS(q, other, (q)->blas, __VA_ARGS__))
#define COMPLEX(q, type, name, ...) EITHER(q, (type) == DLA_C64, cublasC##name, cublasZ##name, __VA_ARGS__)
#define REAL(q, type, name, ...) EITHER(q, (type) == DLA_F32, cublasS##name, cublasD##name, __VA_ARGS__)
#define TYPED(q, type, name, ...)                                                                            \
    (type_is_complex(type) ? COMPLEX(q, type, name, __VA_ARGS__) : REAL(q, type, name, __VA_ARGS__))

#define ARRAY(b) (void *)(b).data, (int)(b).ld

/* A real scalar is the start of the complex one. */
typedef union number {
    cuFloatComplex single;
    cuDoubleComplex wide;
} number;

static const void *typed(dla_type type, dla_scalar value, number *room) {
    if (type_is_single(type))
        room->single = make_cuFloatComplex((float)creal(value), (float)cimag(value));
    else
        room->wide = make_cuDoubleComplex(creal(value), cimag(value));
    return room;
}

static cublasOperation_t op_of(block b) {
    return !b.transposed ? CUBLAS_OP_N : b.conjugated && type_is_complex(b.type) ? CUBLAS_OP_C : CUBLAS_OP_T;
}

static cublasSideMode_t side_mode(bool on_right) {
    return on_right ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT;
}

void dlai_cuda_add(device_queue *q, dla_scalar alpha, block a, dla_scalar beta, block b, block to) {
    number room[2];
    const void *x = typed(to.type, alpha, room), *y = typed(to.type, beta, room + 1);
    TYPED(q, to.type, geam, op_of(a), op_of(b), (int)to.rows, (int)to.cols, x, ARRAY(a), y, ARRAY(b),
          ARRAY(to));
}

#define ROW(b, j) (void *)block_at(b, 0, j), (b).transposed ? 1 : (int)(b).ld

/* In pieces whose offsets fit an int. */
static void pair_rows(device_queue *q, bool swapping, block x, block y) {
    for (int64_t j = 0, most = INT32_MAX / max64(x.ld, y.ld); j < x.cols; j += most) {
        int count = (int)min64(most, x.cols - j);
        if (swapping)
            TYPED(q, x.type, swap, count, ROW(x, j), ROW(y, j));
        else
            TYPED(q, x.type, copy, count, ROW(x, j), ROW(y, j));
    }
}

void dlai_cuda_copy_row(device_queue *q, block from, block to) {
    pair_rows(q, false, from, to);
}

void dlai_cuda_swap_rows(device_queue *q, block x, block y) {
    pair_rows(q, true, x, y);
}

void dlai_cuda_copy_triangle(device_queue *q, bool lower, block from, void *room, block to) {
    TYPED(q, to.type, trttp, fill_mode(lower), (int)to.rows, ARRAY(from), room);
    TYPED(q, to.type, tpttr, fill_mode(lower), (int)to.rows, room, ARRAY(to));
}

double dlai_cuda_sum_sizes(device_queue *q, block column) {
    float single = NAN;
    double wide = NAN;
    void *result = column.type == DLA_F32 ? (void *)&single : &wide;
    REAL(q, column.type, asum, (int)column.rows, (void *)column.data, 1, result);
    return column.type == DLA_F32 ? single : wide;
}

void dlai_cuda_gemm(device_queue *q, dla_scalar alpha, block a, block b, dla_scalar beta, block c) {
    number room[2];
    const void *x = typed(c.type, alpha, room), *y = typed(c.type, beta, room + 1);
    TYPED(q, c.type, gemm, op_of(a), op_of(b), (int)c.rows, (int)c.cols, (int)a.cols, x, ARRAY(a), ARRAY(b),
          y, ARRAY(c));
}

/* cuBLAS's trmm has a separate result, which may be B. */
void dlai_cuda_triangular(device_queue *q, bool solving, bool on_right, triangle shape, dla_scalar alpha,
                          block t, block b) {
    number room;
    const void *x = typed(b.type, alpha, &room);
    cublasSideMode_t side = side_mode(on_right);
    cublasFillMode_t part = fill_mode(shape.lower != t.transposed);
    cublasDiagType_t diagonal = shape.unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    if (solving)
        TYPED(q, b.type, trsm, side, part, op_of(t), diagonal, (int)b.rows, (int)b.cols, x, ARRAY(t),
              ARRAY(b));
    else
        TYPED(q, b.type, trmm, side, part, op_of(t), diagonal, (int)b.rows, (int)b.cols, x, ARRAY(t),
              ARRAY(b), ARRAY(b));
}

void dlai_cuda_symm(device_queue *q, bool hermitian, bool on_right, bool lower, dla_scalar alpha, block a,
                    block b, dla_scalar beta, block c) {
    number room[2];
    const void *x = typed(c.type, alpha, room), *y = typed(c.type, beta, room + 1);
    cublasSideMode_t side = side_mode(on_right);
    int m = (int)c.rows, n = (int)c.cols;
    if (hermitian && type_is_complex(c.type))
        COMPLEX(q, c.type, hemm, side, fill_mode(lower), m, n, x, ARRAY(a), ARRAY(b), y, ARRAY(c));
    else
        TYPED(q, c.type, symm, side, fill_mode(lower), m, n, x, ARRAY(a), ARRAY(b), y, ARRAY(c));
}

void dlai_cuda_rank_update(device_queue *q, bool hermitian, bool lower, dla_scalar alpha, block a,
                           const block *b, dla_scalar beta, block c) {
    number room[2];
    const void *x = typed(c.type, alpha, room), *y = typed(c.type, beta, room + 1);
    cublasFillMode_t part = fill_mode(lower);
    int n = (int)c.rows, k = (int)a.cols;
    hermitian = hermitian && type_is_complex(c.type);
    if (hermitian && b)
        COMPLEX(q, c.type, her2k, part, op_of(a), n, k, x, ARRAY(a), ARRAY(*b), y, ARRAY(c));
    else if (hermitian)
        COMPLEX(q, c.type, herk, part, op_of(a), n, k, x, ARRAY(a), y, ARRAY(c));
    else if (b)
        TYPED(q, c.type, syr2k, part, op_of(a), n, k, x, ARRAY(a), ARRAY(*b), y, ARRAY(c));
    else
        TYPED(q, c.type, syrk, part, op_of(a), n, k, x, ARRAY(a), y, ARRAY(c));
}
