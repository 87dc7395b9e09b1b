// Callbacks that throw or jump. With the argument "throw" or "jump", rank 0's progress callback does so.
#include <csetjmp>
#include <cstdlib>
#include <cstring>
#include <dla/dla.h>
#include <stdexcept>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

static std::jmp_buf landing;
static bool jumps, escapes;
static dla_matrix *a;

static void fail(const char *text) {
    fprintf(stderr, "not so: %s (%s)\n", text, dla_error_message());
    std::_Exit(2);
}

static int escape() {
    if (escapes && jumps)
        std::longjmp(landing, 1);
    if (escapes)
        throw std::runtime_error("degenerate element");
    return 0;
}

static dla_status fill() {
    return dla_matrix_fill(
        a, [](void *, int64_t, int64_t, int64_t, int64_t, void *, int64_t) { return escape(); }, nullptr);
}

static dla_status apply_function() {
    return dla_eigh_function(
        a, [](void *, int64_t, const double *, dla_scalar *) { return escape(); }, nullptr, a, nullptr);
}

static dla_status factor() {
    dla_factors *lu;
    dla_set_progress([](void *, const char *, double) { return escape(); }, nullptr);
    return dla_factor(a, DLA_LU, nullptr, &lu);
}

// Whether the program got the exception or the jump. If not, the call must have failed.
static bool comes_out_of(dla_status (*call)()) {
    try {
        if (setjmp(landing))
            return true;
        CHECK(call() == DLA_ERR_CALLBACK);
        return false;
    } catch (const std::runtime_error &) {
        return true;
    }
}

int main(int argc, char **argv) {
    CHECK(dla_init(&argc, &argv) == DLA_OK);
    dla_layout layout = {};
    layout.block_rows = layout.block_cols = 2;
    CHECK(dla_matrix_create(dla_world(), DLA_F64, 12, 12, &layout, &a) == DLA_OK);
    for (int variant = 0; variant < 8; variant++) {
        jumps = variant % 2;
        escapes = variant / 2 % 2 || dla_grid_rank(dla_world()) == dla_grid_size(dla_world()) - 1;
        CHECK(dla_matrix_fill_identity(a) == DLA_OK);
        CHECK(comes_out_of(variant < 4 ? fill : apply_function) == escapes);
        CHECK(std::strstr(dla_error_message(), "left the callback"));
    }
    if (argc > 1 || dla_grid_size(dla_world()) == 1) {
        jumps = argc > 1 && std::strcmp(argv[1], "jump") == 0;
        escapes = dla_grid_rank(dla_world()) == 0;
        CHECK(comes_out_of(factor) && dla_grid_size(dla_world()) == 1);
    }
    dla_matrix_destroy(a);
    return dla_finalize();
}
