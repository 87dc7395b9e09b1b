// With an argument, rank 1 leaves alone.
#include "check.hpp"

static void leave_alone() {
    if (dla::world().rank() == 1)
        throw std::runtime_error("alone");
    try {
        dla::world().barrier();
    } catch (const dla::Error &) {
        dla::world().barrier();
    }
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
            leave_alone();
        outlives_the_session = dla::Matrix<float>(1, 1);
        test_all(); // The world keeps the grids that its calls have made.
        int64_t before = bytes_held();
        test_all();
        CHECK(before > 0 && bytes_held() == before);
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
