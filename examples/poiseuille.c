/* The stability of plane Poiseuille flow, U = 1 - y^2 between walls at y = -1 and 1. A disturbance with the
 * stream function f(y) exp(i k (x - c t)) obeys the Orr-Sommerfeld equation
 *
 *     U L f + 2 f - L L f / (i k Re) = c L f,  where L = d^2 / dy^2 - k^2,
 *
 * and grows if Im c > 0. Here f is a sum of (1 - y^2)^2 T_j(y), which vanish at the walls with their slopes,
 * and the equation holds at the Chebyshev points.
 *
 * Usage: poiseuille [PLOT.svg] */
#include <complex.h>
#include <dla/dla.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { N = 200 };

static const double REYNOLDS = 10000, WAVENUMBER = 1;

/* Orszag, J. Fluid Mech. 50(4), 1971. */
static const double complex LEADING = 0.23752649 + 0.00373967 * I;

/* Basis function j and its first four derivatives, at y = cos(angle). */
static void derivatives(double j, double angle, double f[5]) {
    double y = cos(angle), gap = pow(sin(angle), 2), t[5] = {cos(j * angle), j * sin(j * angle) / sin(angle)};
    for (int m = 0; m < 3; m++) /* Chebyshev's equation, differentiated m times */
        t[m + 2] = ((2 * m + 1) * y * t[m + 1] - (j * j - m * m) * t[m]) / gap;
    const double wall[5] = {gap * gap, -4 * y * gap, 12 * y * y - 4, 24 * y, 24};
    for (int m = 0; m < 5; m++) {
        f[m] = 0;
        for (int i = 0, binomial = 1; i <= m; binomial = binomial * (m - i) / (i + 1), i++)
            f[m] += binomial * wall[i] * t[m - i];
    }
}

/* The left side if there is a context, and else the right. */
static int fill_side(void *context, int64_t row, int64_t col, int64_t rows, int64_t cols, void *block,
                     int64_t ld) {
    const double k2 = WAVENUMBER * WAVENUMBER;
    for (int64_t j = 0; j < cols; j++) {
        for (int64_t i = 0; i < rows; i++) {
            double angle = M_PI * (double)(row + i + 1) / (N + 1), f[5];
            derivatives((double)(col + j), angle, f);
            double vorticity = f[2] - k2 * f[0],
                   viscous = (f[4] - 2 * k2 * f[2] + k2 * k2 * f[0]) / (WAVENUMBER * REYNOLDS);
            ((double complex *)block)[i + j * ld] =
                context ? pow(sin(angle), 2) * vorticity + 2 * f[0] + I * viscous : vorticity;
        }
    }
    return 0;
}

static bool plot(const char *path, const double complex speeds[N]) {
    FILE *svg = fopen(path, "w");
    if (!svg)
        return false;
    fputs("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 520 540' font-family='sans-serif' "
          "font-size='13'"
          " text-anchor='middle'>\n<rect width='520' height='540' fill='white'/>\n"
          "<text x='280' y='24' font-size='15'>Plane Poiseuille flow at Re = 10,000 and wavenumber 1</text>\n"
          "<text x='280' y='528'>phase speed, Re c</text>\n"
          "<text transform='translate(22 260) rotate(-90)'>growth, Im c</text>\n",
          svg);
    for (int i = 0; i <= 5; i++)
        fprintf(svg,
                "<path d='M%d 40V480M80 %dH480' stroke='#ddd'/><text x='%d' y='500'>%.1f</text>"
                "<text x='56' y='%d'>%.1f</text>\n",
                80 + 80 * i, 80 + 80 * i, 80 + 80 * i, 0.2 * i, 84 + 80 * i, 0.2 * -i);
    for (int i = 0; i < N && cimag(speeds[i]) > -1; i++)
        fprintf(svg, "<circle cx='%.1f' cy='%.1f' r='3' fill='%s'/>\n", 80 + 400 * creal(speeds[i]),
                80 - 400 * cimag(speeds[i]), cimag(speeds[i]) > 0 ? "#d55e00" : "#333");
    fprintf(svg, "<text x='%.0f' y='66' fill='#d55e00'>unstable: %.8f + %.8fi</text>\n</svg>\n",
            120 + 400 * creal(speeds[0]), creal(speeds[0]), cimag(speeds[0]));
    return fclose(svg) == 0;
}

int main(int argc, char **argv) {
    dla_matrix *a = NULL, *b = NULL;
    double complex speeds[N];
    double betas[N];
    dla_eig_options by_growth = {.order = DLA_BY_IMAGINARY_PART, .descending = 1};

    bool well = !(dla_init(&argc, &argv) || dla_matrix_create(dla_world(), DLA_C128, N, N, NULL, &a) ||
                  dla_matrix_create_like(a, DLA_DEFAULT_TYPE, &b) || dla_matrix_fill(a, fill_side, a) ||
                  dla_matrix_fill(b, fill_side, NULL) ||
                  dla_eig_generalized(a, b, speeds, betas, NULL, NULL, NULL, &by_growth));
    if (!well)
        fprintf(stderr, "%s\n", dla_error_message());
    for (int i = 0; i < N && well; i++)
        speeds[i] /= betas[i];
    if (well && dla_grid_rank(dla_world()) == 0) {
        const char *path = argc > 1 ? argv[1] : "poiseuille.svg";
        printf("the leading eigenvalue is c = %.8f + %.8fi\n", creal(speeds[0]), cimag(speeds[0]));
        well = plot(path, speeds);
        if (well)
            printf("the plot is in %s\n", path);
        else
            perror(path);
    }

    dla_matrix_destroy(b);
    dla_matrix_destroy(a);
    dla_finalize();
    return well && cabs(speeds[0] - LEADING) < 1e-8 ? EXIT_SUCCESS : EXIT_FAILURE;
}
