#include "arrays.h"

#include <float.h>
#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int numroc_(const int *n, const int *block, const int *me, const int *source, const int *procs);

enum { MAX_ALLOCATIONS = 64 };

setting chosen;
static void *allocations[MAX_ALLOCATIONS];
static int allocation_count;

bool is_complex(void) {
    return chosen.type >= SINGLE_COMPLEX;
}

static bool is_single(void) {
    return chosen.type == SINGLE || chosen.type == SINGLE_COMPLEX;
}

void *room_for(size_t count) {
    void *memory = allocation_count < MAX_ALLOCATIONS ? calloc(count + 1, sizeof(double complex)) : NULL;
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return allocations[allocation_count++] = memory;
}

void release_all(void) {
    while (allocation_count > 0)
        free(allocations[--allocation_count]);
}

static double real_at(const void *reals, size_t i) {
    return is_single() ? ((const float *)reals)[i] : ((const double *)reals)[i];
}

static void set_real(void *reals, size_t i, double value) {
    if (is_single())
        ((float *)reals)[i] = (float)value;
    else
        ((double *)reals)[i] = value;
}

void *scalar(double value) {
    void *number = room_for(1);
    set_real(number, 0, value);
    return number;
}

static int global_index(const array *a, int axis, int local) {
    return (local / a->block * chosen.procs[axis] + chosen.me[axis]) * a->block + local % a->block;
}

static size_t reals_before(const array *a, int row, int col) {
    return ((size_t)row + (size_t)col * (size_t)a->held[0]) * (is_complex() ? 2 : 1);
}

array zero_array(int rows, int cols, int block) {
    array a = {
        .size = {rows, cols}, .block = block, .descriptor = {1, chosen.context, rows, cols, block, block}};
    for (int axis = 0; axis < 2 && chosen.me[axis] >= 0; axis++)
        a.held[axis] = numroc_(&a.size[axis], &block, &chosen.me[axis], &(int){0}, &chosen.procs[axis]);
    a.descriptor[8] = MAX(1, a.held[0]);
    a.data = room_for((size_t)a.held[0] * (size_t)a.held[1]);
    /* Touched now, so that the timed call does not pay for the pages. */
    explicit_bzero(a.data, reals_before(&a, 0, a.held[1]) * (is_single() ? sizeof(float) : sizeof(double)));
    return a;
}

static double noise(int row, int col, unsigned seed) {
    uint64_t bits = ((uint64_t)row << 32 | (uint64_t)col) + seed * UINT64_C(0x9e3779b97f4a7c15);
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * UINT64_C(0xd6e8feb86659fd93);
    return (double)(bits >> 11) * 0x1p-52 - 1;
}

array random_array(int rows, int cols, kind wanted, unsigned seed) {
    array a = zero_array(rows, cols, chosen.block);
    for (int j = 0; j < a.held[1]; j++) {
        int col = global_index(&a, 1, j);
        for (int i = 0; i < a.held[0]; i++) {
            int row = global_index(&a, 0, i);
            bool mirrored = wanted != GENERAL && row < col, real = wanted != GENERAL && row == col;
            int r = mirrored ? col : row, c = mirrored ? row : col;
            double shift = wanted == DEFINITE && row == col ? 4 * sqrt(rows) : 0;
            set_real(a.data, reals_before(&a, i, j), noise(r, c, 2 * seed) + shift);
            if (is_complex() && !real)
                set_real(a.data, reals_before(&a, i, j) + 1, (mirrored ? -1 : 1) * noise(r, c, 2 * seed + 1));
        }
    }
    return a;
}

array copy_of(array a) {
    array copy = zero_array(a.size[0], a.size[1], a.block);
    memcpy(copy.data, a.data,
           reals_before(&a, 0, a.held[1]) * (is_single() ? sizeof(float) : sizeof(double)));
    return copy;
}

static double length_of(vector x) {
    double sum = 0;
    for (int i = 0; i < x.length; i++)
        sum += creal(x.entries[i] * conj(x.entries[i]));
    return sqrt(sum);
}

vector probe(int count) {
    vector x = {count, room_for((size_t)count), 0};
    for (int i = 0; i < count; i++)
        x.entries[i] = noise(i, 0, 99);
    return x;
}

static vector multiply(array a, part used, bool adjoint, vector x) {
    vector y = {a.size[adjoint], room_for((size_t)a.size[adjoint]), 0};
    for (int j = 0; j < a.held[1]; j++) {
        int col = global_index(&a, 1, j);
        for (int i = 0; i < a.held[0]; i++) {
            int row = global_index(&a, 0, i);
            if (used != ALL && (used == UPPER ? row > col : used == HESSENBERG ? row > col + 1 : row < col))
                continue;
            size_t at = reals_before(&a, i, j);
            double complex entry = real_at(a.data, at) + I * (is_complex() ? real_at(a.data, at + 1) : 0);
            if (!adjoint && col < x.length)
                y.entries[row] += entry * x.entries[col];
            if ((adjoint || (used == MIRRORED_LOWER && row != col)) && row < x.length)
                y.entries[col] += conj(entry) * x.entries[row];
            y.scale += creal(entry) * creal(entry) + cimag(entry) * cimag(entry);
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, y.entries, 2 * y.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &y.scale, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    y.scale = sqrt(y.scale) * length_of(x);
    return y;
}

vector times(array a, part used, vector x) {
    return multiply(a, used, false, x);
}

vector adjoint_times(array a, part used, vector x) {
    return multiply(a, used, true, x);
}

vector weighted(const void *reals, vector x) {
    vector y = {x.length, room_for((size_t)x.length), 0};
    for (int i = 0; i < x.length; i++)
        y.entries[i] = real_at(reals, (size_t)i) * x.entries[i];
    return y;
}

vector unpermuted(array a, const int *pivots, vector x) {
    vector y = {x.length, room_for((size_t)x.length), 0};
    for (int j = 0; j < a.held[1] && chosen.me[0] == 0; j++)
        y.entries[pivots[j] - 1] = x.entries[global_index(&a, 1, j)];
    MPI_Allreduce(MPI_IN_PLACE, y.entries, 2 * y.length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return y;
}

double discrepancy(vector x, vector y) {
    vector difference = {MIN(x.length, y.length), room_for((size_t)x.length), 0};
    for (int i = 0; i < difference.length; i++)
        difference.entries[i] = x.entries[i] - y.entries[i];
    double epsilon = is_single() ? FLT_EPSILON : DBL_EPSILON;
    return length_of(difference) / (fmax(x.scale, y.scale) * sqrt(x.length) * epsilon);
}
