#include "check.hpp"

using dla::Matrix;

template class dla::Matrix<float>;
template class dla::Vector<std::complex<double>>;
template class dla::Factors<std::complex<float>>;

constexpr int64_t n = 30;

template <class T> static Matrix<T> sample(int64_t rows, int64_t cols, double shift = 0) {
    Matrix<T> a(rows, cols, dla::world(), {4, 3});
    a.fill_random(static_cast<uint64_t>(rows + cols));
    dla::check(dla_shift_diagonal(shift, a));
    return a;
}

template <class T, class Value> static Matrix<T> diagonal(const std::vector<Value> &values) {
    Matrix<T> d(static_cast<int64_t>(values.size()), static_cast<int64_t>(values.size()));
    d.fill([&](int64_t i, int64_t j) { return i == j ? values[static_cast<size_t>(i)] : Value(); });
    return d;
}

template <class T> static void systems() {
    const Matrix<T> a = sample<T>(n, n, 12), x = sample<T>(n, 3), b = multiply(a, x);
    dla::SolveOptions options;
    options.method = DLA_QR;
    auto [found, report] = solve(a, b, options);
    CHECK(close(found, x) && report.method == DLA_QR && close(solve(a, b).x, x));

    dla::Factors lu(a);
    CHECK(close(lu.solve(multiply(a, x, DLA_CONJ_TRANS), DLA_CONJ_TRANS), x));
    CHECK(close(lu.inverse(), pinv(a)) && lu.rcond(DLA_NORM_ONE, norm(a, DLA_NORM_ONE)) > 0.01);
    found.fill_constant(0);
    lu.solve(b.col(1), found.col(1));
    CHECK(close<T>(found.col(1), x.col(1)));
    gemm(DLA_NO_TRANS, DLA_NO_TRANS, 1, a, x.col(2), 0, found.view(0, 0, n, 1));
    CHECK(close<T>(found.col(0), b.col(2)));

    dla::Vector<T> column = lu.solve(b.col(1));
    CHECK(close<T>(column, x.col(1)) && column.view(2, 5).get(1) == column.get(3, 0));
    THROWN(DLA_ERR_ARGUMENT, column = lu.solve(b));
    Matrix<T> packed = a.clone();
    CHECK(close(dla::Factors<T>::in_place(packed).solve(b), x) && !close(packed, a));

    auto band = Matrix<T>::band(n, 1, 1);
    band.fill([](int64_t i, int64_t j) { return i == j ? 2.0F : -1.0F; });
    auto [magnitude, phase] = dla::Factors(band, DLA_CHOLESKY, {DLA_UPPER}).log_determinant();
    CHECK(std::abs(magnitude - std::log(n + 1)) < 1e-4 && phase == T(1));
    Matrix<T> tall = sample<T>(n, 7);
    auto [q, r] = qr(tall);
    CHECK(close(multiply(q, r), tall));
}

template <class T> static void reuse() {
    using Single = std::conditional_t<std::is_floating_point_v<T>, float, std::complex<float>>;
    const Matrix<T> x = sample<T>(n, 3);
    dla::Factors<Single> factors;
    for (double shift : {12.0, 12.5}) {
        const Matrix<T> a = sample<T>(n, n, shift);
        const dla_factors *before = factors;
        auto [found, report] = solve(a, multiply(a, x), factors);
        CHECK(close(found, x) && !report.fallback && factors.rows() == n && (!before || before == factors));
    }
    const Matrix<T> a = sample<T>(n, n, 13), b = multiply(a, x);
    dla::IterativeOptions options = {
        factors, 20 * std::numeric_limits<typename dla::Complex<T>::value_type>::epsilon()};
    CHECK(close(gmres(a, b, options).x, x));
    CHECK(close(gmres([&](const Matrix<T> &v, Matrix<T> &w) { w = multiply(a, v); }, b, options).x, x));
    auto thrower = [](const Matrix<T> &, Matrix<T> &) { throw std::runtime_error("no mesh"); };
    CHECK(THROWN(DLA_ERR_CALLBACK, cg(thrower, b)).says("no mesh"));
    options.guess = x;
    CHECK(gmres(a, b, options).report.iterations == 0);
}

template <class T> static void statistics() {
    auto kernel = [](int64_t i, int64_t j) { return (i == j ? 2.0F : 1.0F) / float(1 + std::abs(i - j)); };
    auto packed = Matrix<T>::packed(n, DLA_STRUCTURE_HERMITIAN);
    packed.fill(kernel);
    const Matrix<T> a = packed.to_dense(), x = sample<T>(n, 2), b = multiply(packed, x);
    Matrix<T> upper(n, n);
    upper.fill(kernel, DLA_UPPER);
    CHECK(upper.get(1, 0) == T(0) &&
          close(upper.to_packed(DLA_STRUCTURE_SYMMETRIC, DLA_UPPER).to_dense(), a));
    auto factors = dla::Factors<T>::in_place(packed, DLA_CHOLESKY);
    factors.update(x);
    factors.downdate(x);
    factors.remove(n - 2, 2);
    factors.append(a.view(0, n - 2, n, 2));
    CHECK(close(factors.solve(b), x) && close(factors.inverse().to_dense(), pinv(a)));
    CHECK(cg(a, b, {factors}).report.iterations == 1);

    Matrix<T> centred = x.clone();
    shift_cols(-1, col_means(x), centred);
    CHECK(norm(col_sums(centred)) < 1e-5 && norm(row_sums(centred)) > 1);
    Matrix<T> damped = multiply(a, a);
    dla::check(dla_shift_diagonal(0.5, damped));
    dla::SolveOptions options;
    options.ridge = 0.5;
    CHECK(close(solve(a, b, options).x, solve(damped, multiply(a, b)).x));
}

template <class T> static void spectra() {
    const Matrix<T> a = sample<T>(n, n, 12), h = multiply(a, a, DLA_CONJ_TRANS), wide = sample<T>(9, n);
    auto [values, vectors] = eigh(h);
    CHECK(close(multiply(h, vectors), multiply(vectors, diagonal<T>(values))));
    dla::EighOptions some;
    some.interval = {(values[1] + values[2]) / 2, (values[6] + values[7]) / 2};
    CHECK(eigh(h, some).vectors.cols() == 5);
    some.indices = {2, 5};
    THROWN(DLA_ERR_ARGUMENT, eigvalsh(h, some));
    some.interval = {};
    CHECK(close(diagonal<T>(eigvalsh(h, some)), diagonal<T>(values).view(2, 2, 5, 5)));
    CHECK(close(diagonal<T>(eigh(h, h).values), diagonal<T>(std::vector<double>(n, 1))));
    CHECK(std::abs(eigvalsh(h, h)[0] - 1) < 1e-4 && eigh(h, {}).vectors.cols() == n);
    CHECK(eigvalsh(h, {DLA_UPPER, {1, 4}}).size() == 4);

    using C = dla::Complex<T>;
    auto [w, v] = eig(a);
    CHECK(close(multiply(a.template clone<C>(), v), multiply(v, diagonal<C>(w))));
    CHECK(std::abs(eigvals(a, {DLA_BY_REAL_PART, true})[0].real() - w.back().real()) < 1e-3);
    auto [u, s, vh] = svd(wide);
    CHECK(close(multiply(multiply(u, diagonal<T>(s)), vh), wide) && svd(wide, true).vh.rows() == n);
    CHECK(close(diagonal<T>(svdvals(wide)), diagonal<T>(s)));
    auto form = schur(a, DLA_RIGHT_HALF_PLANE);
    CHECK(close(multiply(form.z, form.form), multiply(a, form.z)) && form.leading == n);
}

template <class T> static void functions() {
    const Matrix<T> a = sample<T>(n, n, 12), root = sqrtm(a);
    CHECK(close(multiply(root, root), a) && close(expm(logm(a)), a));
    Matrix<T> c = multiply(a, root), adjoint = a.like();
    gemm(DLA_NO_TRANS, DLA_CONJ_TRANS, 1, root, a, 1, c);
    adjoint.assign(a, DLA_CONJ_TRANS);
    CHECK(close(lyapunov(a, c), root) && close(sylvester(a, adjoint, c), root));
}

template <class... T> static void in_types() {
    (systems<T>(), ...);
    (reuse<T>(), ...);
    (statistics<T>(), ...);
    (spectra<T>(), ...);
    (functions<T>(), ...);
}

void test_operations() {
    in_types<float, double, std::complex<float>, std::complex<double>>();
}
