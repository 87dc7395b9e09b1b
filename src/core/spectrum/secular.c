#include "core/spectrum/secular.h"

#include "core/vectorized.h"
#include <float.h>

enum { LANES = 16, RATIONAL_STEPS = 40, MOST_STEPS = 400 };

INLINED double gap(bool squared, double pole, double origin) {
    return (pole - origin) * (squared ? pole + origin : 1);
}

VECTORIZED static void measure_gaps(const secular *s, double origin, double *restrict gaps) {
    const double *poles = s->poles;
    bool squared = s->squared;
    for (int64_t j = 0, count = s->count; j < count; j++)
        gaps[j] = gap(squared, poles[j], origin);
}

/* The terms on one side of a root, which all have one sign. */
typedef struct side {
    double sum, slope;
} side;

VECTORIZED static side sum_terms(int64_t count, const double *gaps, const double *weights, double shift) {
    double sums[LANES] = {0};
    double slopes[LANES] = {0};
    side all = {0};
    int64_t j = 0;
    for (; j + LANES <= count; j += LANES) {
#pragma GCC unroll 1
        for (int l = 0; l < LANES; l++) {
            double ratio = weights[j + l] / (gaps[j + l] - shift);
            sums[l] += ratio * weights[j + l];
            slopes[l] += ratio * ratio;
        }
    }
    for (int l = 0; l < LANES; l++) {
        double ratio = j + l < count ? weights[j + l] / (gaps[j + l] - shift) : 0;
        all.sum += sums[l] + (j + l < count ? ratio * weights[j + l] : 0);
        all.slope += slopes[l] + ratio * ratio;
    }
    return all;
}

/* The root in (0, width) of constant - near / x + far / (width - x). */
static double model_root(double constant, double near, double far, double width) {
    double middle = constant * width + near + far;
    double root = sqrt((middle - 2 * near) * (middle - 2 * near) + 4 * near * far);
    return middle > 0 ? 2 * near * width / (middle + root) : (middle - root) / (2 * constant);
}

/* Replaces each side's terms by one pole and a constant, with the same value and slope. */
static double interpolate(const double *gaps, bool last, double shift, side left, side right) {
    double to_left = gaps[0] - shift;
    double to_right = last ? 0 : gaps[1] - shift;
    double constant = 1 + (left.sum - left.slope * to_left) + (right.sum - right.slope * to_right);
    double left_weight = left.slope * to_left * to_left;
    double right_weight = right.slope * to_right * to_right;
    if (last)
        return left_weight / constant;
    return shift > 0 ? model_root(constant, left_weight, right_weight, gaps[1])
                     : -model_root(-constant, right_weight, left_weight, -gaps[0]);
}

static double halve(double low, double high) {
    if (low == 0 || high == 0)
        return (low + high) / 16;
    return copysign(sqrt(fabs(low)) * sqrt(fabs(high)), low);
}

secular_root dlai_secular_solve(const secular *s, int64_t pole, double *scratch) {
    bool last = pole == s->count - 1;
    double *gaps = scratch;
    secular_root root = {s->poles[pole], 0};
    measure_gaps(s, root.origin, gaps);
    for (int64_t j = 0; j < s->count && last; j++)
        root.shift += s->weights[j] * s->weights[j];
    root.shift = last ? root.shift : gaps[pole + 1] / 2;
    double low = 0;
    double high = 2 * root.shift;
    for (int step = 0; step < MOST_STEPS; step++) {
        side left = sum_terms(pole + 1, gaps, s->weights, root.shift);
        side right = sum_terms(s->count - pole - 1, gaps + pole + 1, s->weights + pole + 1, root.shift);
        double value = 1 + left.sum + right.sum;
        if (step == 0 && !last && value < 0) {
            root = (secular_root){s->poles[pole + 1], -root.shift};
            measure_gaps(s, root.origin, gaps);
            high = 0;
        }
        if (fabs(value) <= 2 * DBL_EPSILON * (1 + right.sum - left.sum))
            break;
        *(value < 0 ? &low : &high) = root.shift;
        double next = interpolate(gaps + pole, last, root.shift, left, right);
        if (fmin(fabs(next - root.shift), high - low) <= 2 * DBL_EPSILON * fabs(root.shift))
            break;
        root.shift = next > low && next < high && step < RATIONAL_STEPS ? next : halve(low, high);
    }
    return root;
}

VECTORIZED static void divide_distances(const secular *s, const secular_root *roots, double pole, span range,
                                        double *restrict ratios) {
    const double *poles = s->poles;
    bool squared = s->squared;
    for (int64_t i = range.start; i < range.end; i++)
        ratios[i] = (gap(squared, pole, roots[i].origin) - roots[i].shift) / gap(squared, pole, poles[i]);
}

double dlai_secular_weight(const secular *s, const secular_root *roots, int64_t pole, double *scratch) {
    divide_distances(s, roots, s->poles[pole], (span){0, pole}, scratch);
    divide_distances(s, roots, s->poles[pole], (span){pole + 1, s->count}, scratch);
    scratch[pole] = roots[pole].shift - gap(s->squared, s->poles[pole], roots[pole].origin);
    for (int64_t count = s->count; count > 1; count -= count / 2)
        for (int64_t i = 0; i < count / 2; i++)
            scratch[i] *= scratch[count - count / 2 + i];
    return copysign(sqrt(scratch[0]), s->weights[pole]);
}

VECTORIZED static void divide_weights(const secular *s, secular_root root, double factor,
                                      double *restrict vector) {
    const double *poles = s->poles;
    const double *weights = s->weights;
    bool squared = s->squared;
    for (int64_t j = 0, count = s->count; j < count; j++)
        vector[j] = factor * weights[j] / (gap(squared, poles[j], root.origin) - root.shift);
}

void dlai_secular_vector(const secular *s, secular_root root, double factor, double *vector) {
    divide_weights(s, root, factor, vector);
}

static double shift_from(const secular *s, double origin, secular_root root) {
    return gap(s->squared, root.origin, origin) + root.shift;
}

/* For a pole at twice the radius, each point divides the error by 2 + sqrt(3). */
interpolation dlai_secular_interpolation(const secular *s, const secular_root *roots, int64_t count,
                                         bool single) {
    double low = roots[0].shift, high = low;
    for (int64_t i = 1; i < count; i++) {
        low = fmin(low, shift_from(s, roots[0].origin, roots[i]));
        high = fmax(high, shift_from(s, roots[0].origin, roots[i]));
    }
    return (interpolation){roots[0].origin, (low + high) / 2, (high - low) / 2,
                           single ? MOST_POINTS / 2 : MOST_POINTS};
}

span dlai_secular_near_poles(const secular *s, interpolation over) {
    span near = {0, 0};
    for (int64_t j = 0; j < s->count; j++) {
        double distance = gap(s->squared, s->poles[j], over.origin) - over.center;
        near.start += distance < -2 * over.radius;
        near.end += distance <= 2 * over.radius;
    }
    return near;
}

void dlai_secular_points(interpolation over, secular_root *points) {
    for (int i = 0; i < over.points; i++)
        points[i] =
            (secular_root){over.origin, over.center + over.radius * cos(M_PI * i / (over.points - 1))};
}

/* By the barycentric formula. */
void dlai_secular_interpolate(const secular *s, interpolation over, const secular_root *points,
                              secular_root root, double factor, double *weights) {
    double shift = shift_from(s, over.origin, root), sum = 0;
    for (int i = 0; i < over.points; i++) {
        double distance = (shift - points[i].shift) / over.radius;
        weights[i] =
            (i % 2 ? -1 : 1) * (i % (over.points - 1) ? 1 : 0.5) / (distance != 0 ? distance : 0x1p-200);
        sum += weights[i];
    }
    for (int i = 0; i < over.points; i++)
        weights[i] *= factor / sum;
}
