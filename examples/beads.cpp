// The tones of a ring of beads on springs, and its response to a tap, through <dla/dla.hpp>.
#include <dla/dla.hpp>

#include <cmath>
#include <cstdio>

static bool run() {
    const int64_t n = 400;
    const double pi = std::acos(-1.0), anchor = 0.01;

    // Each rank adds its share of the springs, whoever holds their entries.
    dla::Matrix<double> stiffness(n, n);
    stiffness.fill([&](int64_t i, int64_t j) { return i == j ? anchor : 0; });
    stiffness.assemble([&](auto &patches) {
        const std::vector<double> spring = {1, -1, -1, 1};
        for (int64_t bead = dla::world().rank(); bead < n; bead += dla::world().size())
            patches.add({bead, (bead + 1) % n}, {bead, (bead + 1) % n}, spring);
    });

    dla::EighOptions lowest;
    lowest.indices = {0, 3};
    auto [squares, shapes] = dla::eigh(stiffness, lowest);
    double exact = anchor + 4 * std::pow(std::sin(pi / n), 2);

    dla::Vector<double> tap(n);
    tap.set(0, 1);
    dla::Factors cholesky(stiffness, DLA_CHOLESKY);
    double response = cholesky.solve(tap).get(0, 0), endless = 1 / std::sqrt(anchor * (anchor + 4));

    if (dla::world().rank() == 0)
        std::printf("second tone %.10f (exact %.10f), response %.10f (an endless chain's %.10f)\n",
                    std::sqrt(squares[1]), std::sqrt(exact), response, endless);
    return std::abs(squares[1] - exact) < 1e-12 && std::abs(response - endless) < 1e-10;
}

int main(int argc, char **argv) {
    try {
        dla::Session session(argc, argv);
        return run() ? 0 : 1;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
