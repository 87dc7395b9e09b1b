#include "outputs.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *record;
static bool is_comparing;
static int differences;

void open_record(const char *folder, int rank, bool comparing) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d.bin", folder, rank);
    record = fopen(path, comparing ? "rb" : "wb");
    is_comparing = comparing;
    if (!record) {
        perror(path);
        exit(EXIT_FAILURE);
    }
}

int close_record(void) {
    differences += is_comparing && fgetc(record) != EOF;
    return differences + (fclose(record) != 0);
}

/* Returns what was recorded, or NULL while recording. */
static const void *exchange(const void *numbers, precision type, size_t count) {
    void *recorded = is_comparing ? room_for(count, type) : NULL;
    if (count != (recorded ? fread(recorded, size_of(type), count, record)
                           : fwrite(numbers, size_of(type), count, record)))
        abort();
    return recorded;
}

static bool is_finite(double complex x) {
    return isfinite(creal(x)) && isfinite(cimag(x));
}

static double largest_of(const void *numbers, precision type, size_t count) {
    double largest = 1;
    for (size_t i = 0; i < count; i++) {
        double complex x = number_at(numbers, type, i);
        largest = is_finite(x) ? fmax(largest, fabs(creal(x)) + fabs(cimag(x))) : largest;
    }
    return largest;
}

/* A vector's error is larger by the norm over the gap, which is the order. */
static double tolerance(likeness wanted, double largest) {
    double epsilon = real_precision() == SINGLE ? FLT_EPSILON : DBL_EPSILON;
    return 20 * epsilon * largest * (wanted == UP_TO_SIGN ? chosen.most_size : sqrt(chosen.most_size));
}

static bool agree(const char *what, const void *got, const void *recorded, precision type, size_t i,
                  likeness wanted, double allowed) {
    size_t size = size_of(type);
    if (wanted == DESTROYED ||
        memcmp((const char *)got + i * size, (const char *)recorded + i * size, size) == 0)
        return true;
    double complex x = number_at(got, type, i), y = number_at(recorded, type, i);
    double error = wanted == UP_TO_SIGN ? fabs(cabs(x) - cabs(y)) : cabs(x - y);
    if (wanted != SAME_BITS && (error <= allowed || (!is_finite(x) && !is_finite(y))))
        return true;
    fprintf(
        stderr,
        "case %d, p%c%s with flaw %d, at (%d, %d) of %d x %d: %s[%zu] is %.17g%+gi, and %.17g%+gi without "
        "the layer\n",
        chosen.number, "sdcz"[chosen.type], chosen.name, chosen.flaw, chosen.me[0], chosen.me[1],
        chosen.procs[0], chosen.procs[1], what, i, creal(x), cimag(x), creal(y), cimag(y));
    differences++;
    return false;
}

void check_leading(const char *what, const array *a, const char *part, likeness wanted, int order) {
    size_t count = (size_t)a->held[0] * (size_t)a->held[1], next = 0;
    const void *recorded = exchange(a->data, chosen.type, count);
    double allowed = recorded ? tolerance(wanted, largest_of(recorded, chosen.type, count)) : 0;
    for (int j = 0; recorded && j < a->held[1]; j++) {
        for (int i = 0, col = index_within(a, 1, j); i < a->held[0]; i++) {
            int row = index_within(a, 0, i);
            bool written = row >= 0 && row < a->size[0] && col >= 0 && col < a->size[1] &&
                           (*part == 'L' ? row >= col : *part != 'U' || row <= col);
            likeness here = !written ? SAME_BITS : row < order && col < order ? wanted : DESTROYED;
            if (!agree(what, a->data, recorded, chosen.type, next++, here, allowed))
                return;
        }
    }
}

void check_array(const char *what, const array *a, const char *part, likeness wanted) {
    check_leading(what, a, part, wanted, INT_MAX);
}

void check_like(const char *what, const void *numbers, precision type, int count, likeness wanted) {
    const void *recorded = exchange(numbers, type, (size_t)count);
    double allowed = recorded ? tolerance(wanted, largest_of(recorded, type, (size_t)count)) : 0;
    for (size_t i = 0; recorded && i < (size_t)count; i++)
        if (!agree(what, numbers, recorded, type, i, type == INTEGER ? SAME_BITS : wanted, allowed))
            return;
}

void check_numbers(const char *what, const void *numbers, precision type, int count) {
    check_like(what, numbers, type, count, CLOSE);
}

void check_if_served(const char *what, bool holds) {
    const char *all_sizes = getenv("DLA_SCALAPACK_ALL_SIZES");
    if (is_comparing && chosen.flaw != OUT_OF_MEMORY &&
        (chosen.least_size > 1 || (all_sizes && *all_sizes == '1')))
        agree(what, &(int){holds}, &(int){true}, INTEGER, 0, SAME_BITS, 0);
}

void check_info(int info) {
    info = chosen.blames_by_chance && info < 0 ? -1 : info;
    check_numbers("INFO", &info, INTEGER, 1);
}
