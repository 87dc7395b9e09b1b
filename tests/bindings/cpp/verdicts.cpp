// What is thrown on one rank is one Error on all.
#include "check.hpp"

using dla::Matrix;

static bool is_last() {
    return dla::world().rank() == dla::world().size() - 1;
}

static void callbacks() {
    Matrix<double> a(40, 40, dla::world(), {2, 2});
    auto entry = [](int64_t i, int64_t j) {
        return i == 23 && j == 11 ? throw std::domain_error("no mesh") : 1.0;
    };
    Thrown error = THROWN(DLA_ERR_CALLBACK, a.fill(entry));
    CHECK(error.message == "on rank " + std::to_string(a.owner(23, 11)) + ": no mesh");
    CHECK(static_cast<bool>(error.nested) == (a.owner(23, 11) == a.grid().rank()));

    a.fill_constant(0);
    auto faulty = [](auto &patches) {
        patches.add(1, 2, 1);
        patches.put(is_last() ? 40 : 0, 0, 0);
    };
    CHECK(THROWN(DLA_ERR_CALLBACK, a.assemble(faulty)).says("dla_put"));
    CHECK(a.get(1, 2) == a.grid().size());
    CHECK(THROWN(DLA_ERR_CALLBACK, a.assemble([](auto &patches) {
              patches.add({0, 1}, {0, 1}, {1.0, 2.0});
          })).says("2 x 2"));
    auto odd = [] { is_last() ? throw 7 : void(); };
    CHECK(THROWN(DLA_ERR_CALLBACK, a.grid().together(odd)).says("no std::exception"));
}

static void numerical_failures() {
    Matrix<double> a(5, 5);
    a.fill([](int64_t i, int64_t j) { return i == j && i != 3; });
    CHECK(THROWN(DLA_ERR_NOT_DEFINITE, dla::Factors(a.clone(), DLA_CHOLESKY)).row == 3);
    dla::Factors singular(a.clone());
    CHECK(singular.log_determinant().phase == 0);
    CHECK(THROWN(DLA_ERR_SINGULAR, singular.solve(a)).row == 3);
    CHECK(THROWN(DLA_ERR_ARGUMENT, dla::eigh(Matrix<double>())).says("moved from"));
}

static void progress() {
    Matrix<double> a(300, 300);
    a.fill_random(1);
    double latest = 0;
    dla::Progress outer([&](const char *, double fraction) { latest = fraction; });
    {
        dla::Progress inner(
            [](const char *, double) { return is_last() ? throw std::range_error("late") : false; });
        CHECK(static_cast<bool>(THROWN(DLA_ERR_CANCELLED, dla::svdvals(a)).nested) == is_last());
        dla::Factors unstoppable(a.clone(), DLA_LDLT);
        CHECK(THROWN(DLA_ERR_CALLBACK, a.grid().agree(inner.pending())).says("late") && latest == 0);
    }
    auto replaced = std::make_unique<dla::Progress>([](const char *, double) { return true; });
    replaced = std::make_unique<dla::Progress>([&](const char *, double) { latest = -1; });
    dla::svdvals(a);
    CHECK(latest == -1);
    replaced.reset();
    dla::svdvals(a);
    CHECK(latest == 1);
    dla::Progress cancelling([](const char *, double) { return true; });
    THROWN(DLA_ERR_CANCELLED, dla::eigh(a));
}

void test_verdicts() {
    callbacks();
    numerical_failures();
    progress();
}
