#include "support/files.h"
#include <glob.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#define ARRAY "%%MatrixMarket matrix array real general\n"
#define COORDINATE "%%MatrixMarket matrix coordinate real general\n"
#define SYMMETRIC "%%MatrixMarket matrix coordinate real symmetric\n"

static dla_status read_text(const char *text, dla_type type, dla_matrix **a) {
    return dla_matrix_read(dla_world(), temporary_file("a.mtx", text, strlen(text)), type,
                           &(dla_layout){.block_rows = 1, .block_cols = 1}, a);
}

static dense draw_values(dla_type type, const dla_write_options *options) {
    int64_t rows = draw_size(25);
    dense a = dense_random(options->field == DLA_FIELD_REAL ? DLA_F32 : type, rows,
                           options->symmetry ? rows : draw_size(25));
    EACH (a, i, j) {
        dla_scalar value = draw(0, 2) ? AT(a, i, j) : 0;
        AT(a, i, j) = options->field >= DLA_FIELD_INTEGER ? round(100 * creal(value)) : value;
    }
    if (options->symmetry)
        a = dense_sum(1, a, options->symmetry == DLA_SKEW_SYMMETRIC ? -1 : 1,
                      dense_op(options->symmetry == DLA_HERMITIAN ? DLA_CONJ_TRANS : DLA_TRANS, a));
    EACH (a, i, j)
        if (options->field == DLA_FIELD_PATTERN && AT(a, i, j) != 0)
            AT(a, i, j) = options->symmetry == DLA_SKEW_SYMMETRIC && i < j ? -1 : 1;
    return dense_rounded(type, a);
}

TEST(market, round_trip) {
    SWEEP (80) {
        dla_type type = draw_type();
        dla_write_options options = {.format = (dla_file_format)draw(0, 1)};
        options.field = (dla_file_field)draw(0, DLA_FIELD_INTEGER + (int)options.format);
        options.symmetry = (dla_symmetry)draw(0, 3);
        dense values = draw_values(type, &options);
        const char *path = temporary_path(draw(0, 1) ? "a.mtx" : "a b.mtx.gz");
        OK(dla_matrix_write(place(NULL, type, values), path, &options));
        CHECK(dense_equal(read_values(path, type), values));
    }
}

BRIEF_TEST(market, files_as_people_save_them) {
    static const char *const spellings[] = {
        ARRAY "2 2\n1.5\n-2\n-2\n1e-100\n",
        "\xef\xbb\xbf%%MatrixMarket\tMATRIX Array Real General \r\n%\r\n\r\n "
        "2\t2\r\n1.5\r\n-2.\r\n-2\r\n1e-100",
        "\n%MatrixMarket matrix array double symmetric\r2 2\r0.15D+01\r% note\r-.2d1 % too\r1.0-100\r\x1a",
        COORDINATE "2 2 5\n1 1 1\n2 1 -2\n1 2 -2\n2\xc2\xa0"
                   "2 1e-100\n1.0e+00 1 +.5\n\n",
        SYMMETRIC "2 2 3\n1 1 1.5\n1 2 -2\n2 2 1e-100\n",
    };
    setlocale(LC_ALL, "de_DE.UTF-8"); /* a decimal comma, where it is installed */
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        dla_matrix *a;
        OK(read_text(spellings[i], DLA_DEFAULT_TYPE, &a));
        CHECK(dense_equal(values_of(keep(a)), (dense){2, 2, (dla_scalar[]){1.5, -2, -2, 1e-100}}));
    }
}

BRIEF_TEST(market, malformed_files) {
    static const struct {
        const char *text;
        dla_status status;
        const char *words;
    } cases[] = {
        {"", DLA_ERR_FORMAT, "a.mtx:1: the file is empty"},
        {"1,2\n3,4\n", DLA_ERR_FORMAT, "a.mtx:1: not a Matrix Market file"},
        {"%%MatrixMarket matrix array quaternion general\n", DLA_ERR_FORMAT, "quaternion"},
        {ARRAY "% only\n", DLA_ERR_FORMAT, "a.mtx:2: the file ends before"},
        {ARRAY "2 -2\n", DLA_ERR_FORMAT, "negative"},
        {ARRAY "2 2\n1\n2\n3\n", DLA_ERR_FORMAT, "a.mtx:5: the file is cut short after 3 of 4"},
        {ARRAY "1 1\n1\n2\n", DLA_ERR_FORMAT, "a.mtx:4: more entries"},
        {ARRAY "2 2\n1 2\n3 4\n", DLA_ERR_FORMAT, "a.mtx:3: \"2\" is unexpected"},
        {ARRAY "1 1\n1,5\n", DLA_ERR_FORMAT, "comma"},
        {ARRAY "1 1\n\033[32m1\n", DLA_ERR_FORMAT, "\"?[32m1\" is not a number"},
        {ARRAY "1 1\n1e\n", DLA_ERR_FORMAT, "not a number"},
        {ARRAY "1 1\n1e999\n", DLA_ERR_FORMAT, "too large"},
        {ARRAY "1 2\n1\n1e39\n", DLA_ERR_RANGE, "a.mtx:4: the entry is too large for DLA_F32"},
        {ARRAY "9999999999 1\n", DLA_ERR_FORMAT, "limit"},
        {COORDINATE "2000000000 2000000000 1\n1 1 1\n", DLA_ERR_MEMORY, "a.mtx:2: "},
        {COORDINATE "2 2 1\n0 1 1\n", DLA_ERR_FORMAT, "a.mtx:3: the row 0 is not between 1 and 2"},
        {COORDINATE "2 2 1\n1 1", DLA_ERR_FORMAT, "cut short"},
        {SYMMETRIC "2 3 0\n", DLA_ERR_FORMAT, "square"},
        {SYMMETRIC "2 2 2\n2 1 5\n1 2 5\n", DLA_ERR_FORMAT, "a.mtx:4: (2, 1) and (1, 2) are both listed"},
        {"%%MatrixMarket matrix array complex general\n1 1\n1 1\n", DLA_ERR_RANGE, "imaginary"},
    };
    dla_matrix *a;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        FAILS(read_text(cases[i].text, DLA_F32, &a), cases[i].status, cases[i].words);
    FAILS(dla_matrix_read(dla_world(), temporary_file("u.mtx", "\xff\xfe%\0%\0", 6), DLA_F64, NULL, &a),
          DLA_ERR_FORMAT, "UTF-16");
    FAILS(dla_matrix_read(dla_world(), temporary_path("none"), DLA_F64, NULL, &a), DLA_ERR_IO,
          "No such file");
    FAILS(dla_matrix_read(dla_world(), temporary_path(""), DLA_F64, NULL, &a), DLA_ERR_IO, "directory");

    const char *path = temporary_path("a.mtx.gz");
    OK(dla_matrix_write(place(NULL, DLA_F64, dense_random(DLA_F64, 30, 30)), path, NULL));
    SURVIVES_ALLOCATION_FAILURES(dla_matrix_read(dla_world(), path, DLA_F64, NULL, &a));
    keep(a);
    CHECK(world_rank() > 0 || truncate(path, 4000) == 0);
    FAILS(dla_matrix_read(dla_world(), path, DLA_F64, NULL, &a), DLA_ERR_FORMAT, "cut short");
}

BRIEF_TEST(market, failed_write_keeps_the_old_file) {
    const char *path = temporary_path("a.mtx");
    dla_matrix *small = place(NULL, DLA_F64, dense_identity(3));
    dla_matrix *large = place(NULL, DLA_F64, dense_random(DLA_F64, 99, 99));
    SURVIVES_ALLOCATION_FAILURES(dla_matrix_write(small, path, NULL));
    FAILS(dla_matrix_write(large, path, &(dla_write_options){.symmetry = DLA_SYMMETRIC}), DLA_ERR_ARGUMENT,
          "not symmetric");
    FAILS(dla_matrix_write(large, path, &(dla_write_options){.field = DLA_FIELD_INTEGER}), DLA_ERR_ARGUMENT,
          "not integer");
    FAILS(dla_matrix_write(large, temporary_path("none/a.mtx"), NULL), DLA_ERR_IO, "No such file");
    check_write_to_full_disk(large, path, 10000, dense_identity(3));
}

BRIEF_TEST(market, print) {
    char *text = case_memory(100, 1);
    FILE *stream = fmemopen(text, 100, "w");
    OK(dla_matrix_print(place(NULL, DLA_F32, (dense){2, 2, (dla_scalar[]){1, 2, 3, 4.5}}), "A", stream));
    CHECK(fclose(stream) == 0);
    CHECK(strcmp(text, world_rank() ? "" : "A\n            1            3\n            2          4.5\n") ==
          0);
}

BRIEF_TEST(market, complex_columns_line_up) {
    char *text = case_memory(100, 1);
    FILE *stream = fmemopen(text, 100, "w");
    OK(dla_matrix_print(place(NULL, DLA_C64, (dense){2, 2, (dla_scalar[]){I, 0.125 * I, 7, 7}}), NULL,
                        stream));
    CHECK(fclose(stream) == 0);
    CHECK(world_rank() || strchr(text, '7') - text == strrchr(text, '7') - strchr(text, '\n') - 1);
}

BRIEF_TEST(market, public_files) {
    glob_t files;
    CHECK(glob(public_path("format/*.mtx"), 0, NULL, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        dense values = read_values(files.gl_pathv[i], DLA_C128);
        if (strstr(files.gl_pathv[i], "nist_ex1"))
            CHECK(dense_equal(values, values_of(read_public("format/nist_ex1.mtx"))) &&
                  AT(values, 3, 1) == 250.5);
        if (strstr(files.gl_pathv[i], "hermitian"))
            CHECK(dense_equal(values, dense_op(DLA_CONJ_TRANS, values)) &&
                  !dense_equal(values, dense_op(DLA_TRANS, values)));
        if (strstr(files.gl_pathv[i], "general_dup"))
            CHECK(AT(values, 2, 2) == 60);
    }
    globfree(&files);
}
