#include "check.hpp"

using dla::Matrix;

static_assert(!std::is_copy_constructible_v<Matrix<float>> &&
              std::is_nothrow_move_constructible_v<Matrix<float>>);
static_assert(!std::is_assignable_v<Matrix<float>, Matrix<float>>, "a.view(...) = b would do nothing");
static_assert(!std::is_assignable_v<dla::Vector<float>, dla::Vector<float>>, "and so would a.col(0) = v");
static_assert(!std::is_convertible_v<const Matrix<float> &, dla_matrix *>);
static_assert(!std::is_constructible_v<dla::Output<float>, const Matrix<float> &>);

template <class T, class = void> constexpr bool is_destroyed_by_hand = false;
template <class T>
constexpr bool is_destroyed_by_hand<T, std::void_t<decltype(dla_matrix_destroy(std::declval<T &>()))>> = true;
static_assert(is_destroyed_by_hand<dla_matrix *> && !is_destroyed_by_hand<Matrix<float>> &&
              !is_destroyed_by_hand<dla::Vector<float>>);

static Matrix<double> numbered(const dla::Grid &grid) {
    Matrix<double> a(5, 7, grid, {2, 3});
    a.fill([](int64_t i, int64_t j) { return 10 * i + j; });
    return a;
}

static void views_keep_their_storage() {
    Matrix<double> part = numbered(dla::world().duplicate()).view(1, 2, 3, 4);
    dla::Vector<double> row = numbered(dla::world().reshape(1)).row(3);
    dla::Grid grid = numbered(dla::world().duplicate()).grid();
    CHECK(part.get(2, 3) == 35 && row.length() == 7 && grid.sum(1) == grid.size());
    dla::check(dla_scal(2, row));
    CHECK(row.get(6) == 72);
    row.fill([](int64_t j) { return -j; });
    row.set(1, 9);
    CHECK(row.get(0, 6) == -6 && row.get(1) == 9);
    auto copy = part.clone<std::complex<float>>();
    part.view(0, 0, 3, 2).fill_constant(0);
    CHECK(copy.get(0, 0) == 12.0F && part.get(0, 0) == 0);

    auto mine = std::as_const(copy).local();
    for (int64_t j = 0; j < mine.cols; j++)
        for (int64_t i = 0; i < mine.rows; i++)
            CHECK(mine(i, j) == static_cast<float>(12 + 10 * copy.global_row(i) + copy.global_col(j)));
    CHECK(grid.sum(mine.rows * mine.cols) == 12);
}

static void arrays() {
    dla::Grid world;
    int last = world.size() - 1;
    Matrix<double> a = numbered(world), transposed(7, 5);
    std::vector<double> by_rows = a.gather(last, dla::Order::row_major);
    CHECK(world.rank() == last ? by_rows[8] == 11 : by_rows.empty());
    transposed.scatter(by_rows, last);
    CHECK(transposed.get(6, 4) == 46);
    a.fill_identity();
    a.assign(transposed, DLA_TRANS);
    CHECK(a.gather() == numbered(world).gather());
    CHECK(THROWN(DLA_ERR_ARGUMENT, a.scatter({1, 2}, last)).says("5 x 7 entries"));

    double entry = 3;
    CHECK(Matrix<double>::wrap(1, 1, &entry, 1).get(0, 0) == 3);
    dla_matrix *made;
    dla::check(dla_matrix_create_like(a, DLA_F32, &made));
    THROWN(DLA_ERR_ARGUMENT, Matrix<double>::adopt(made));
    CHECK(Matrix<float>::adopt(made).grid().max(world.rank()) == last);
    CHECK(world.split(world.rank() - 1).has_value() == (world.rank() > 0));
}

static void files() {
    struct {
        char text[32];
    } folder = {"/tmp/dla-cpp-XXXXXX"};
    dla::Grid world;
    CHECK(world.rank() > 0 || mkdtemp(folder.text));
    std::string path = world.broadcast(folder).text + std::string("/a.npy");
    Matrix<double> a = numbered(world);
    dla::WriteOptions options;
    options.c_order = true;
    a.write(path, options);
    CHECK(Matrix<float>::read(path).get(4, 5) == 45);
    dla::Factors(a, DLA_QR_PIVOTED).save(path);
    CHECK(dla::Factors<double>::load(path).rank() == 2);
    THROWN(DLA_ERR_ARGUMENT, dla::Factors<float>::load(path));
    world.barrier();
    CHECK(world.rank() > 0 || (std::remove(path.c_str()) == 0 && std::remove(folder.text) == 0));
}

void test_handles() {
    views_keep_their_storage();
    arrays();
    files();
}
