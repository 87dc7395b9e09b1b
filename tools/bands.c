#include "bands.h"

#include "files.h"
#include "report.h"
#include <math.h>

/* Smaller matrices cost nothing either way, and the dense route has more methods. */
enum { SMALLEST_BAND = 200 };

/* A wide band keeps few ranks busy, so the more there are, the sooner the dense route wins. */
dla_matrix *read_band(invocation *in, const char *path, dla_type type, bool demanded) {
    int32_t readable = in->exit_status == 0 && dla_grid_rank(in->grid) == 0 && is_market_file(path);
    if (in->exit_status != 0 ||
        !succeeded(in, dla_grid_max(in->grid, DLA_SCOPE_ALL, DLA_I32, &readable, 1)) || !readable)
        return NULL;
    dla_matrix *a;
    double widest = demanded ? 0 : 0.25 / sqrt(dla_grid_size(in->grid) + 3);
    dla_status status = dla_matrix_read_band(in->grid, path, type, widest, &a);
    if ((demanded || status != DLA_ERR_UNSUPPORTED) && !succeeded(in, status))
        in->exit_status = EXIT_USAGE;
    if (demanded || dla_matrix_rows(a) >= SMALLEST_BAND)
        return a;
    dla_matrix_destroy(a);
    return NULL;
}

double band_operations(const dla_matrix *a, dla_method method, int64_t right_hand_sides) {
    double lower = (double)dla_band_lower(a);
    double width = lower + (double)dla_band_upper(a);
    double factoring = method == DLA_CHOLESKY ? lower * (lower + 3) : lower * (2 * width + 1);
    double solving = 2 * (width + 1 + (method == DLA_CHOLESKY ? 0 : lower));
    return (double)dla_matrix_rows(a) * (factoring + solving * (double)right_hand_sides);
}

void report_band(invocation *in, const dla_matrix *a, const char *factorization) {
    report_text(in, "factorization", factorization);
    report_count(in, "lower", dla_band_lower(a));
    report_count(in, "upper", dla_band_upper(a));
}
