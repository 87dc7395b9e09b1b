/* Matrix Market as other programs write it. */
#include "support/files.h"
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define BANNER "%%MatrixMarket "

static dla_status read_text(const char *text, dla_matrix **a) {
    return dla_matrix_read(dla_world(), temporary_file("a.mtx", text, strlen(text)), DLA_C128, NULL, a);
}

static dense read_from_pipe(const char *text) {
    int ends[2];
    CHECK(pipe(ends) == 0 && write(ends[1], text, strlen(text)) == (ssize_t)strlen(text));
    CHECK(dup2(ends[0], 200) == 200 && close(ends[0]) == 0 && close(ends[1]) == 0);
    return read_values("/dev/fd/200", DLA_C128);
}

BRIEF_TEST(dialects, of_other_programs) {
    const struct {
        const char *text;
        dense expected;
    } cases[] = {
        /* SciPy */
        {BANNER "matrix array unsigned-integer symmetric\n%\n2 2\n1\n18446744073709551615\n3\n",
         {2, 2, (dla_scalar[]){1, 0x1p64, 0x1p64, 3}}},
        {BANNER "matrix array complex hermitian\n2 2\n0 1\n5 2\n7 0\n",
         {2, 2, (dla_scalar[]){I, 5 + 2 * I, 5 - 2 * I, 7}}},
        {BANNER "matrix array complex skew-symmetric\n2 2\n0 0\n5 2\n0 0\n",
         {2, 2, (dla_scalar[]){0, 5 + 2 * I, -5 - 2 * I, 0}}},
        {BANNER "matrix array real skew-symmetric\r\n3 3\r\n0\r\n% note\r\n\r\n2\r\n3\r\n",
         {3, 3, (dla_scalar[]){0, 0, 2, 0, 0, 3, -2, -3, 0}}},
        {BANNER "matrix coordinate real skew-symmetric\n2 2 2\n1 1 4\n2 1 5\n",
         {2, 2, (dla_scalar[]){4, 5, -5, 0}}},
        /* MATLAB's mmwrite.m */
        {BANNER "mtx array real skew-symmetric\n2 2\n 1\n-2\n 3\n", {2, 2, (dla_scalar[]){1, -2, 2, 3}}},
        /* Julia and R */
        {BANNER "matrix coordinate real hermitian\n2 2 2\n1 1 2.5f-1\n2 1 -.5\n",
         {2, 2, (dla_scalar[]){0.25, -0.5, -0.5, 0}}},
        /* fast_matrix_market, Lis, and scripts */
        {BANNER "vector array real general\n3\n7\n8\n9\n", {3, 1, (dla_scalar[]){7, 8, 9}}},
        {BANNER "vector coordinate complex general\n3 1\n2 7 1\n", {3, 1, (dla_scalar[]){0, 7 + I, 0}}},
        {BANNER "vector coordinate real general\n2\n2 8\n1 7\n", {2, 1, (dla_scalar[]){7, 8}}},
        {BANNER "vector coordinate pattern\n2 1\n2\n", {2, 1, (dla_scalar[]){0, 1}}},
        {BANNER "vector array double general\n2 1\n7\n8\n", {2, 1, (dla_scalar[]){7, 8}}},
        {BANNER "vector coordinate real general\n2 1 1\n2 1 8\n", {2, 1, (dla_scalar[]){0, 8}}},
    };
    dla_matrix *a;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        OK(read_text(cases[i].text, &a));
        CHECK_THAT(dense_equal(values_of(keep(a)), cases[i].expected), "%s", cases[i].text);
        CHECK_THAT(dense_equal(read_from_pipe(cases[i].text), cases[i].expected), "%s", cases[i].text);
    }
    FAILS(read_text(BANNER "matrix array unsigned-integer skew-symmetric\n2 2\n255\n", &a), DLA_ERR_FORMAT,
          "as general");
    FAILS(read_text(BANNER "matrix array real skew-symmetric\n2 2\n1\n2\n", &a), DLA_ERR_FORMAT,
          "a.mtx:4: more entries");
    FAILS(read_text(BANNER "vector array real general\n2\n1\n", &a), DLA_ERR_FORMAT, "cut short");
}

/* Long enough that counting the entries goes beyond the reader's buffers. */
BRIEF_TEST(dialects, long_skew_array_with_its_diagonal) {
    dense values = dense_random(DLA_F64, 150, 150);
    values = dense_rounded(DLA_F64, dense_sum(1, values, -1, dense_op(DLA_TRANS, values)));
    for (int packed = 0; packed < 2; packed++) {
        const char *path = temporary_path(packed ? "a.mtx.gz" : "a.mtx");
        if (world_rank() == 0) {
            gzFile file = gzopen(path, packed ? "wb1" : "wbT");
            gzputs(file, BANNER "matrix array real skew-symmetric\n150 150\n");
            for (int64_t j = 0; j < values.cols; j++)
                for (int64_t i = j; i < values.rows; i++)
                    gzprintf(file, "%.17g\n", creal(AT(values, i, j)));
            CHECK(gzclose(file) == Z_OK);
        }
        CHECK(dense_equal(read_values(path, DLA_F64), values));
    }
}

BRIEF_TEST(dialects, missing_final_newline) {
    static const char *const endings[] = {"1.5e-1", "1.5e-100\n", "1.5e-1", "1.5e-100\r% end"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        char text[100];
        snprintf(text, sizeof text, "%smatrix array real general\n1 1\n%s", BANNER, endings[i]);
        const char *path = temporary_file("a.mtx", text, strlen(text));
        dla_matrix *a;
        OK(i < 2 ? dla_matrix_read(dla_world(), path, DLA_F64, NULL, &a)
                 : dla_matrix_read_band(dla_world(), path, DLA_F64, 0, &a));
        keep(a);
        CHECK(i % 2 ? !*dla_file_warning()
                    : strstr(dla_file_warning(), "a.mtx ends without a newline") != NULL);
    }
}
