#include "case.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int numroc_(const int *n, const int *block, const int *me, const int *source, const int *procs);

enum { MAX_ALLOCATIONS = 100 };

setting chosen;
static uint64_t state;
static void *allocations[MAX_ALLOCATIONS];
static int allocation_count;

static uint64_t scramble(uint64_t bits) {
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93) + 1;
    return bits ^ bits >> 32;
}

void seed_case(unsigned seed) {
    state = scramble((uint64_t)seed << 32 | (unsigned)chosen.number);
}

int draw(int least, int most) {
    return least + (int)(scramble(state++) % (uint64_t)(most - least + 1));
}

int draw_size(void) {
    return draw(chosen.least_size, chosen.most_size);
}

const char *draw_letter(const char *letters) {
    return letters + draw(0, (int)strlen(letters) - 1);
}

bool is_chosen_rank(void) {
    return draw(1, chosen.procs[0] * chosen.procs[1]) == 1 + chosen.me[0] + chosen.me[1] * chosen.procs[0];
}

bool is_complex(void) {
    return chosen.type >= SINGLE_COMPLEX;
}

precision real_precision(void) {
    return is_complex() ? chosen.type - SINGLE_COMPLEX : chosen.type;
}

size_t size_of(precision type) {
    return (size_t[]){4, 8, 8, 16, sizeof(int)}[type];
}

double complex number_at(const void *numbers, precision type, size_t i) {
    return type == SINGLE           ? ((const float *)numbers)[i]
           : type == DOUBLE         ? ((const double *)numbers)[i]
           : type == SINGLE_COMPLEX ? ((const float complex *)numbers)[i]
           : type == DOUBLE_COMPLEX ? ((const double complex *)numbers)[i]
                                    : ((const int *)numbers)[i];
}

void set_number(void *numbers, precision type, size_t i, double complex value) {
    if (type == SINGLE)
        ((float *)numbers)[i] = (float)creal(value);
    else if (type == DOUBLE)
        ((double *)numbers)[i] = creal(value);
    else if (type == SINGLE_COMPLEX)
        ((float complex *)numbers)[i] = (float complex)value;
    else if (type == DOUBLE_COMPLEX)
        ((double complex *)numbers)[i] = value;
    else
        ((int *)numbers)[i] = (int)creal(value);
}

void *room_for(size_t count, precision type) {
    void *memory = allocation_count < MAX_ALLOCATIONS ? calloc(MAX(count, 1), size_of(type)) : NULL;
    if (!memory)
        abort();
    return allocations[allocation_count++] = memory;
}

void *scalar(double complex value) {
    void *number = room_for(1, chosen.type);
    set_number(number, chosen.type, 0, value);
    return number;
}

void end_case(void) {
    while (allocation_count > 0)
        free(allocations[--allocation_count]);
}

placement at_the_origin(void) {
    return (placement){.block = {chosen.block, chosen.block}, .spare = 2};
}

placement at_a_block(void) {
    placement at = at_the_origin();
    for (int axis = 0; axis < 2; axis++) {
        at.source[axis] = draw(0, chosen.procs[axis] - 1);
        at.skipped[axis] = draw(0, 2) * chosen.block;
    }
    return at;
}

placement anywhere(void) {
    placement at = at_a_block();
    for (int axis = 0; axis < 2; axis++) {
        at.block[axis] += draw(0, 2);
        at.skipped[axis] += draw(0, 3);
    }
    return at;
}

int index_within(const array *a, int axis, int local) {
    int block = a->at.block[axis], procs = chosen.procs[axis];
    int distance = (chosen.me[axis] - a->at.source[axis] + procs) % procs;
    return (local / block * procs + distance) * block + local % block - a->at.skipped[axis];
}

static double complex noise(uint64_t salt, int row, int col) {
    uint64_t bits = scramble(salt + ((uint64_t)(unsigned)row << 32) + (unsigned)col);
    return (int32_t)bits * 0x1p-31 + (int32_t)(bits >> 32) * 0x1p-31 * I;
}

static double complex entry(const array *a, kind wanted, uint64_t salt, int row, int col) {
    int n = MIN(a->size[0], a->size[1]);
    double small = 0.5 / sqrt(MAX(a->size[0], a->size[1]) + 1);
    bool inside = row >= 0 && row < a->size[0] && col >= 0 && col < a->size[1];
    if (!inside || wanted == NOISE)
        return noise(salt, row, col);
    if (wanted == PIVOTED)
        return small * noise(salt, row, col) +
               3 * (col < n && row == (col + (int)(salt % 1000)) % a->size[0]);
    if (wanted == HEAVY_BELOW) /* the subdiagonal dominates */
        return noise(salt, row, col) * 0.1 / n + (row == col + 1);
    if (row == col)
        return wanted == SPREAD_OUT ? 1 + (row + (int)(salt % 1000)) % n : wanted == DEFINITE ? 3 : 1;
    return noise(salt, row, col) * small * (wanted == DEFINITE ? 1 : wanted == SPREAD_OUT ? 0.2 : 0.1 / n);
}

array *make_array(int rows, int cols, kind wanted, placement at) {
    array *a = room_for(sizeof *a, INTEGER);
    int whole[2] = {at.skipped[0] + rows + at.spare, at.skipped[1] + cols + at.spare};
    *a = (array){.row = at.skipped[0] + 1, .col = at.skipped[1] + 1, .size = {rows, cols}, .at = at};
    for (int axis = 0; axis < 2 && chosen.me[axis] >= 0; axis++)
        a->held[axis] =
            numroc_(&whole[axis], &at.block[axis], &chosen.me[axis], &at.source[axis], &chosen.procs[axis]);
    a->held[0] += draw(1, 2);
    memcpy(a->descriptor,
           (int[]){1, chosen.context, whole[0], whole[1], at.block[0], at.block[1], at.source[0],
                   at.source[1], a->held[0]},
           sizeof a->descriptor);
    /* OpenBLAS's zgemv reads one stride beyond a row that ScaLAPACK passes to it. */
    a->data = room_for((size_t)a->held[0] * (size_t)(a->held[1] + 1), chosen.type);
    uint64_t salt = scramble(state++);
    size_t next = 0;
    for (int j = 0; j < a->held[1]; j++)
        for (int i = 0, col = index_within(a, 1, j); i < a->held[0]; i++)
            set_number(a->data, chosen.type, next++, entry(a, wanted, salt, index_within(a, 0, i), col));
    return a;
}

void set_entries(array *a, int row, int col, double complex value) {
    for (int j = 0; j < a->held[1]; j++)
        for (int i = 0; i < a->held[0] && (col < 0 || index_within(a, 1, j) == col); i++)
            if (row < 0 || index_within(a, 0, i) == row)
                set_number(a->data, chosen.type, (size_t)i + (size_t)j * (size_t)a->held[0], value);
}
