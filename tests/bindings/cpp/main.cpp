// With "throws" or "returns", rank 1 leaves alone in that way. With "all", every rank throws and succeeds.
#include "check.hpp"

static void leave(const std::string &how) {
    dla::Grid grid = how == "throws" ? dla::world().duplicate() : dla::world();
    if (how == "all" || (grid.rank() == 1 && how == "throws"))
        throw std::runtime_error("no mesh");
    while (grid.rank() != 1)
        dla_grid_barrier(grid, DLA_SCOPE_ALL);
}

// The peak of a call that takes nothing is what dla holds.
static int64_t bytes_held() {
    dla_counters counters;
    dla_counters_reset();
    dla_counters_enable(1);
    dla::world().barrier();
    dla::check(dla_counters_get("dla_grid_barrier", &counters));
    dla_counters_enable(0);
    return counters.peak_bytes;
}

static void test_all() {
    test_device();
    test_handles();
    test_operations();
    test_verdicts();
}

int main(int argc, char **argv) {
    try {
        THROWN(DLA_ERR_ARGUMENT, dla::Matrix<float>(1, 1));
        dla::Matrix<float> outlives_the_session;
        dla::Session session(argc, argv);
        if (argc > 1)
            return leave(argv[1]), 0;
        outlives_the_session = dla::Matrix<float>(1, 1);
        test_all(); // The world keeps the grids that its calls have made.
        int64_t before = bytes_held();
        test_all();
        CHECK(before > 0 && bytes_held() == before);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return argc > 1 && argv[1] == std::string("all") ? 0 : 2;
    }
}
