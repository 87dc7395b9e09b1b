// Matrices that ask for the GPU, with one and without.
#include "check.hpp"

using dla::Matrix;

static void local_entries(Matrix<double> &a, bool has_gpu) {
    dla::Layout layout = a.layout();
    if (!has_gpu) {
        CHECK(THROWN(DLA_ERR_ARGUMENT, a.device_local()).says("not on a GPU"));
        auto mine = a.local();
        layout.memory = DLA_MEMORY_DEVICE;
        THROWN(DLA_ERR_DEVICE, Matrix<double>::wrap(9, 9, mine.data, mine.ld, a.grid(), layout));
        return;
    }
    CHECK(THROWN(DLA_ERR_ARGUMENT, a.local()).says("is on a GPU"));
    THROWN(DLA_ERR_ARGUMENT, std::as_const(a).col(1).local());
    dla::DeviceBlock<double> mine = a.device_local();
    CHECK(Matrix<double>::wrap(9, 9, mine.data, mine.ld, a.grid(), layout).gather() == a.gather());
}

void test_device() {
    bool has_gpu = dla::world().device().has_value();
    dla_memory expected = has_gpu ? DLA_MEMORY_DEVICE : DLA_MEMORY_HOST;
    Matrix<double> a(9, 9, {2, 3, 0, 0, DLA_MEMORY_DEVICE});
    a.fill([](int64_t i, int64_t j) { return 1.0 / static_cast<double>(1 + std::abs(i - j)); });
    dla::Layout layout = a.layout();
    CHECK(layout.block_rows == 2 && layout.block_cols == 3 && layout.memory == expected);
    local_entries(a, has_gpu);

    Matrix<double> host = a.to_memory(DLA_MEMORY_HOST);
    CHECK(host.memory() == DLA_MEMORY_HOST && host.local().ld > 0 && host.gather() == a.gather());
    CHECK(Matrix<double>::band(9, 1, 1).memory() == DLA_MEMORY_HOST);

    dla_counters counters;
    dla_counters_reset();
    dla_counters_enable(1);
    Matrix<double> square = dla::multiply(a, a);
    dla_counters_enable(0);
    dla::check(dla_counters_get("dla_gemm", &counters));
    CHECK((a.grid().sum(counters.device_flops) > 0) == has_gpu);
    CHECK(close(square, dla::multiply(host, host)) && close(dla::solve(a, square).x, host));

    dla::Factors factors(a, DLA_CHOLESKY);
    for (dla_memory found :
         {square.memory(), host.to_memory(DLA_MEMORY_DEVICE).memory(), dla::multiply(host, a).memory(),
          dla::solve(a, host).x.memory(), factors.solve(host).memory(), factors.inverse().memory(),
          dla::qr(a).q.memory(), dla::eigh(a).vectors.memory(), dla::eig(a).vectors.memory(),
          dla::svd(a).vh.memory(), dla::pinv(a).memory(), dla::expm(a).memory(), dla::row_sums(a).memory(),
          a.to_dense().memory()})
        CHECK(found == expected);
}
