/* The radar cross-section of a conducting circular cylinder by the method of moments, for an electric field
 * along its axis. The ranks take elements from a counter and accumulate their interactions. The complex
 * symmetric matrix is solved for 360 directions of incidence, with an error bound. A sweep to lower
 * frequencies then goes on with the same factors. Lengths are in wavelengths of the first frequency.
 *
 * Usage: radar [PLOT.svg] */
#include <complex.h>
#include <dla/dla.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { NODES = 480, ANGLES = 360, POINTS = 3, SWEEP = 3 };

#define RADIUS 1.0
#define STEP (2 * M_PI / NODES) /* the angle of one element */
#define LENGTH (RADIUS * STEP)
#define EULER_GAMMA 0.5772156649015329

static double wavenumber = 2 * M_PI;

/* Gauss's rule on [0, 1]. */
static const double points[POINTS] = {0.1127016653792583, 0.5, 0.8872983346207417};
static const double weights[POINTS] = {5.0 / 18, 8.0 / 18, 5.0 / 18};

static void check(dla_status status) {
    if (status != DLA_OK) {
        fprintf(stderr, "%s\n", dla_error_message());
        exit(EXIT_FAILURE);
    }
}

static double complex hankel(int order, double x) {
    return jn(order, x) - I * yn(order, x);
}

/* The current is piecewise linear: this is the share of an element's first or second node at t. */
static double shape(int node, double t) {
    return node ? t : 1 - t;
}

/* The field of a line current `apart` elements away. For neighbours, its singular logarithm is left out. */
static double complex kernel(double apart, bool near) {
    if (apart == 0)
        return 1 - 2 * I / M_PI * (log(wavenumber * LENGTH / 2) + EULER_GAMMA);
    double complex field = hankel(0, wavenumber * 2 * RADIUS * fabs(sin(apart * STEP / 2)));
    return near ? field + 2 * I / M_PI * log(fabs(apart)) : field;
}

/* The logarithm integrated exactly, against node i of an element `offset` ahead and node j of this one. */
static double logarithm(int offset, int i, int j) {
    if (offset == 0)
        return i == j ? -7.0 / 16 : -5.0 / 16;
    const double by_far_nodes[3] = {2 * M_LN2 / 3 - 29.0 / 48, 2 * M_LN2 / 3 - 23.0 / 48, 1.0 / 16};
    return by_far_nodes[1 + offset * (i - j)];
}

/* One element's interactions with all: the columns of its two nodes, which it shares with its neighbours. */
static void add_element(dla_matrix *z, int64_t element) {
    double complex columns[2][NODES] = {{0}};
    for (int offset = -NODES / 2; offset < NODES / 2; offset++) {
        bool near = abs(offset) <= 1;
        double complex patch[2][2] = {{0}};
        for (int s = 0; s < POINTS; s++) {
            for (int t = 0; t < POINTS; t++) {
                double complex term = weights[s] * weights[t] * kernel(offset + points[s] - points[t], near);
                for (int k = 0; k < 4; k++)
                    patch[k % 2][k / 2] += shape(k % 2, points[s]) * shape(k / 2, points[t]) * term;
            }
        }
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 2; j++)
                columns[j][(element + offset + i + NODES) % NODES] +=
                    LENGTH * LENGTH * (patch[i][j] - (near ? 2 * I / M_PI * logarithm(offset, i, j) : 0));
    }
    const int64_t nodes[2] = {element, (element + 1) % NODES};
    check(dla_accumulate_indexed(z, NULL, nodes, NODES, 2, columns, NODES));
}

/* Where MPI has no windows there is no counter, and the ranks take turns. */
static void assemble(dla_matrix *z) {
    dla_status status = dla_access_begin(z, DLA_ACCESS_IMMEDIATE);
    if (status == DLA_ERR_UNSUPPORTED) {
        check(dla_access_begin(z, DLA_ACCESS_DEFERRED));
        for (int element = dla_grid_rank(dla_world()); element < NODES; element += dla_grid_size(dla_world()))
            add_element(z, element);
    } else {
        check(status);
        for (int64_t element; check(dla_access_next(z, 1, &element)), element < NODES;)
            add_element(z, element);
    }
    check(dla_access_end(z));
}

/* A plane wave from each direction, weighted by each node's shape function. */
static int fill_waves(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                      int64_t ld) {
    (void)context;
    for (int64_t j = 0; j < cols; j++) {
        for (int64_t i = 0; i < rows; i++) {
            double angle = (double)(row + i) * STEP - (double)(col + j) * 2 * M_PI / ANGLES;
            double complex sum = 0;
            for (int side = -1; side <= 1; side += 2)
                for (int s = 0; s < POINTS; s++)
                    sum += weights[s] * shape(0, points[s]) *
                           cexp(I * wavenumber * RADIUS * cos(angle + side * points[s] * STEP));
            ((double complex *)block)[i + j * ld] = LENGTH * sum;
        }
    }
    return 0;
}

/* The far field at a receiver in direction 0. By reciprocity, it weighs the currents as a wave from there.
 * The factors at hand are tried first, and any new ones take their place. */
static dla_report solve(int angles, dla_factors **factors, double complex *far_fields) {
    dla_matrix *z, *waves, *currents, *receiver, *fields;
    dla_report report;
    check(dla_matrix_create(dla_world(), DLA_C128, NODES, NODES, NULL, &z));
    check(dla_matrix_create(dla_world(), DLA_C128, NODES, angles, NULL, &waves));
    check(dla_matrix_create_like(waves, DLA_DEFAULT_TYPE, &currents));
    check(dla_matrix_create(dla_world(), DLA_C128, angles, 1, NULL, &fields));
    check(dla_matrix_view(waves, 0, 0, NODES, 1, &receiver));
    assemble(z);
    check(dla_matrix_fill(waves, fill_waves, NULL));
    dla_linsolve_options options = {DLA_LDLT, DLA_LOWER, .keep_factors = 1, .factors = *factors};
    check(dla_linsolve(z, waves, currents, &options, &report));
    if (report.factors) {
        dla_factors_destroy(*factors);
        *factors = report.factors;
    }
    check(dla_gemm(DLA_TRANS, DLA_NO_TRANS, 1, currents, receiver, 0, fields));
    check(dla_matrix_gather(fields, DLA_ALL_RANKS, far_fields, angles));
    dla_matrix *all[] = {z, waves, currents, receiver, fields};
    for (int i = 0; i < 5; i++)
        dla_matrix_destroy(all[i]);
    return report;
}

static double complex exact_far_field(int degrees) {
    const double size = wavenumber * RADIUS;
    double complex sum = 0;
    for (int n = 0; n < size + 20; n++)
        sum += (n ? 2 : 1) * cos(n * (degrees + 180) * M_PI / 180) * jn(n, size) / hankel(n, size);
    return sum;
}

static double decibels(double complex far_field) {
    return 10 * log10(2 / M_PI * pow(cabs(far_field), 2));
}

static double plot_x(double degrees) {
    return 70 + degrees * 1.75;
}

static double plot_y(double level) {
    return 340 - level * 15;
}

static bool plot(const char *path, const double complex far_fields[ANGLES]) {
    FILE *svg = fopen(path, "w");
    if (!svg)
        return false;
    fputs("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 730 395' font-family='sans-serif' "
          "font-size='13'"
          " text-anchor='middle'>\n<rect width='730' height='395' fill='white'/>\n"
          "<text x='385' y='24' font-size='15'>Radar cross-section of a conducting cylinder, two wavelengths"
          " across</text>\n<text x='385' y='383'>angle between transmitter and receiver (degrees)</text>\n"
          "<text transform='translate(25 190) rotate(-90)'>cross-section / wavelength (dB)</text>\n",
          svg);
    for (int degrees = 0; degrees <= 360; degrees += 45)
        fprintf(svg, "<path d='M%g 40V340' stroke='#ddd'/><text x='%g' y='360'>%d</text>\n", plot_x(degrees),
                plot_x(degrees), degrees);
    for (int level = 0; level <= 20; level += 5)
        fprintf(svg, "<path d='M70 %gH700' stroke='#ddd'/><text x='54' y='%g'>%d</text>\n", plot_y(level),
                plot_y(level) + 4, level);
    fputs("<path fill='none' stroke='#333' d='M88 62h24M", svg);
    for (int degrees = 0; degrees <= 360; degrees++)
        fprintf(svg, "%.1f %.1f ", plot_x(degrees), plot_y(decibels(exact_far_field(degrees))));
    fputs("'/>\n<g fill='#d55e00'><circle cx='100' cy='84' r='2.5'/>\n", svg);
    for (int degrees = 0; degrees < ANGLES; degrees += 4)
        fprintf(svg, "<circle cx='%.1f' cy='%.1f' r='2.5'/>\n", plot_x(degrees),
                plot_y(decibels(far_fields[degrees])));
    fputs("</g>\n<g text-anchor='start'><text x='120' y='66'>exact Bessel series</text>"
          "<text x='120' y='88'>method of moments</text></g>\n</svg>\n",
          svg);
    return fclose(svg) == 0;
}

/* Returns whether the far fields agree with the series. */
static bool run(int angles, dla_factors **factors, double complex *far_fields) {
    dla_report report = solve(angles, factors, far_fields);
    double squares = 0;
    for (int degrees = 0; degrees < angles; degrees++)
        squares += pow(cabs(far_fields[degrees] / exact_far_field(degrees) - 1), 2);
    double error = sqrt(squares / angles);
    if (dla_grid_rank(dla_world()) == 0)
        printf("frequency %.3f, %3d angle(s), %s factors, %2d iterations, error bound %.0e: backscatter %.3f "
               "dB, "
               "%.1e from the series\n",
               wavenumber / (2 * M_PI), angles, report.factors ? "new" : "old", (int)report.iterations,
               report.forward_error, decibels(far_fields[0]), error);
    return error < 1e-6;
}

int main(int argc, char **argv) {
    double complex far_fields[ANGLES];
    dla_factors *factors = NULL;
    const char *path = argc > 1 ? argv[1] : "rcs.svg";
    check(dla_init(&argc, &argv));
    bool speaks = dla_grid_rank(dla_world()) == 0;
    if (speaks)
        printf("%s backend, %d rank(s), %d unknowns; the plot goes to %s\n", dla_backend(),
               dla_grid_size(dla_world()), NODES, path);
    bool well = run(ANGLES, &factors, far_fields);
    if (speaks && !plot(path, far_fields)) {
        perror(path);
        well = false;
    }
    for (int step = 0; step < SWEEP; step++) {
        wavenumber -= 2 * M_PI / 500;
        well = run(1, &factors, far_fields) && well;
    }
    dla_factors_destroy(factors);
    check(dla_finalize());
    return well ? EXIT_SUCCESS : EXIT_FAILURE;
}
