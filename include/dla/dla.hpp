/** @file
 * dla for C++17: handles that free themselves, and exceptions.
 *
 * The C headers document each operation, and say whether it is collective. A handle converts to its C
 * pointer, so an operation that has no function here is `dla::check(dla_syrk(..., a, 0, c))`.
 */
#ifndef DLA_DLA_HPP
#define DLA_DLA_HPP

#if __cplusplus < 201703L
#error "<dla/dla.hpp> needs C++17"
#endif

#include <dla/dla.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>
#include <iosfwd>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace dla {

/* Errors. */

/** A failure, which a collective call throws alike on every rank. */
class Error : public std::runtime_error {
  public:
    Error(dla_status status, const std::string &message, int64_t row = -1, int64_t col = -1)
        : std::runtime_error(message), status_(status), row_(row), col_(col) {}
    dla_status status() const noexcept { return status_; }
    /** The position in the matrix at which the failure lies, or -1. */
    int64_t row() const noexcept { return row_; }
    int64_t col() const noexcept { return col_; }

  private:
    dla_status status_;
    int64_t row_, col_;
};

namespace detail {

/* What the newest Progress's function has thrown on this thread. */
inline thread_local std::exception_ptr progress_exception;

[[noreturn]] inline void raise(const Error &error, const std::exception_ptr &cause) {
    if (!cause)
        throw Error(error);
    try {
        std::rethrow_exception(cause);
    } catch (...) {
        std::throw_with_nested(error);
    }
}

/* What work() throws, or null. */
template <class Work> std::exception_ptr thrown_by(Work &&work) {
    try {
        std::forward<Work>(work)();
        return nullptr;
    } catch (...) {
        return std::current_exception();
    }
}

template <class T> struct Element {
    static_assert(sizeof(T) == 0, "a matrix holds float, double, or std::complex of either");
};
template <> struct Element<float> : std::integral_constant<dla_type, DLA_F32> {};
template <> struct Element<double> : std::integral_constant<dla_type, DLA_F64> {};
template <> struct Element<std::complex<float>> : std::integral_constant<dla_type, DLA_C64> {};
template <> struct Element<std::complex<double>> : std::integral_constant<dla_type, DLA_C128> {};

template <class T> constexpr dla_type number_type() {
    if constexpr (std::is_integral_v<T>) {
        static_assert(std::is_signed_v<T> && sizeof(T) >= 4, "integers must be signed, of 32 or 64 bits");
        return sizeof(T) == 4 ? DLA_I32 : DLA_I64;
    } else {
        return Element<T>::value;
    }
}

template <class T> T narrow(dla_scalar value) {
    if constexpr (std::is_floating_point_v<T>)
        return static_cast<T>(value.real());
    else
        return T(value);
}

/* A complex value does not compile for a real T. */
template <class T, class Value> T convert(Value value) {
    if constexpr (std::is_arithmetic_v<Value>)
        return static_cast<decltype(std::abs(T()))>(value);
    else
        return static_cast<T>(value);
}

template <class T> struct Identity { using type = T; };

template <class T> std::vector<T> room_for(int64_t count) {
    return std::vector<T>(static_cast<size_t>(std::max<int64_t>(0, count)));
}

inline std::string size_text(int64_t rows, int64_t cols) {
    return std::to_string(rows) + " x " + std::to_string(cols);
}

template <class T> int64_t length_of(const std::vector<T> &values) {
    return static_cast<int64_t>(values.size());
}

} // namespace detail

/** Throws for a C function's status, unless that is DLA_OK. */
inline void check(dla_status status) {
    if (status == DLA_OK)
        return;
    detail::raise({status, dla_error_message(), dla_error_row(), dla_error_col()},
                  status == DLA_ERR_CANCELLED ? std::exchange(detail::progress_exception, nullptr) : nullptr);
}

/** The complex type of T's precision. */
template <class T> using Complex = std::complex<decltype(std::abs(T()))>;

/* The library and its grids. */

/** Starts the library for its own lifetime. Sessions nest, and handles may outlive them. */
class Session {
  public:
    Session() { check(dla_init(nullptr, nullptr)); }
    Session(int &argc, char **&argv) { check(dla_init(&argc, &argv)); }
    Session(const Session &) = delete;
    Session &operator=(const Session &) = delete;
    /** After an exception the other ranks may be waiting for this one, so dla runs on until the program ends.
     * Only a success then waits for them; a failure makes the launcher end the job. */
    ~Session() {
        if (std::uncaught_exceptions() <= exceptions_)
            finish();
        else
#ifdef __GLIBC__
            on_exit([](int status, void *) { status == 0 ? finish() : void(); }, nullptr);
#else /* which does not tell the status, so a failure waits too */
            std::atexit(finish);
#endif
    }

  private:
    static void finish() {
        if (dla_finalize() == DLA_ERR_ARGUMENT)
            dla_abort("it has ended its dla::Session while other ranks are calling dla");
    }

    int exceptions_ = std::uncaught_exceptions();
};

/** A group of processes in rows and columns. Copies share it. */
class Grid {
  public:
    /** dla_world(). */
    Grid() : handle_(std::shared_ptr<void>(), dla_world()) {}
    /** Takes over a C handle. */
    explicit Grid(dla_grid *handle) : handle_(handle, ::dla_grid_destroy) {}
    operator dla_grid *() const noexcept { return handle_.get(); }

    friend bool operator==(const Grid &a, const Grid &b) { return a.handle_ == b.handle_; }
    friend bool operator!=(const Grid &a, const Grid &b) { return !(a == b); }

    int rank() const { return dla_grid_rank(*this); }
    int size() const { return dla_grid_size(*this); }
    int rows() const { return dla_grid_rows(*this); }
    int cols() const { return dla_grid_cols(*this); }
    int row() const { return dla_grid_row(*this); }
    int col() const { return dla_grid_col(*this); }

    Grid reshape(int rows, int cols = 0) const { return make(dla_grid_create, *this, rows, cols); }
    /** Nothing for a negative color. */
    std::optional<Grid> split(int color) const {
        Grid part = make(dla_grid_split, *this, color);
        return part.handle_ ? std::optional(part) : std::nullopt;
    }
    Grid duplicate() const { return make(dla_grid_duplicate, *this); }
    /** CUDA's number for this rank's GPU, or nothing if the grid works on the CPU. Collective. */
    std::optional<int> device() const {
        int number;
        check(dla_grid_device(*this, &number));
        return number >= 0 ? std::optional(number) : std::nullopt;
    }

    void barrier() const { check(dla_grid_barrier(*this, DLA_SCOPE_ALL)); }
    template <class T> T sum(T value) const { return reduce(dla_grid_sum, value); }
    template <class T> T max(T value) const { return reduce(dla_grid_max, value); }
    template <class T> T min(T value) const { return reduce(dla_grid_min, value); }
    template <class T> T broadcast(T value, int root = 0) const {
        static_assert(std::is_trivially_copyable_v<T>);
        check(dla_grid_broadcast(*this, DLA_SCOPE_ALL, root, DLA_BYTE, &value, sizeof value));
        return value;
    }

    /** Runs work(), which must not communicate. If it throws on any rank, all throw an Error with
     * DLA_ERR_CALLBACK and the lowest such rank's text. A rank's own exception is nested in it. Collective.
     */
    template <class Work> void together(Work &&work) const {
        agree(detail::thrown_by(std::forward<Work>(work)));
    }

    /** The same for an exception that has been caught, or null. */
    void agree(const std::exception_ptr &thrown) const {
        int first = min(thrown ? rank() : size());
        if (first == size())
            return;
        struct {
            char text[1000];
        } cause = {"an exception that is no std::exception"};
        try {
            if (thrown)
                std::rethrow_exception(thrown);
        } catch (const std::exception &error) {
            std::snprintf(cause.text, sizeof cause.text, "%s", error.what());
        } catch (...) {
        }
        cause = broadcast(cause, first);
        detail::raise({DLA_ERR_CALLBACK, "on rank " + std::to_string(first) + ": " + cause.text}, thrown);
    }

  private:
    template <class> friend class Matrix;
    Grid(const std::shared_ptr<void> &lender, dla_grid *lent) : handle_(lender, lent) {}

    template <class Function, class... Arguments>
    static Grid make(Function function, const Arguments &...arguments) {
        dla_grid *made = nullptr;
        check(function(arguments..., &made));
        return Grid(made);
    }
    template <class Function, class T> T reduce(Function function, T value) const {
        check(function(*this, DLA_SCOPE_ALL, detail::number_type<T>(), &value, 1));
        return value;
    }

    std::shared_ptr<dla_grid> handle_;
};

inline Grid world() {
    return {};
}

/** These two need <dla/mpi.h>, before or after this header. */
template <class Comm> Grid grid_from_comm(Comm communicator, int rows = 0, int cols = 0) {
    dla_grid *made = nullptr;
    check(dla_grid_from_comm(communicator, rows, cols, &made));
    return Grid(made);
}

/** As `communicator<MPI_Comm>(grid)`. It is the caller's to free. */
template <class Comm> Comm communicator(const Grid &grid) {
    Comm made;
    check(dla_grid_comm(static_cast<dla_grid *>(grid), &made));
    return made;
}

/** While it lives, function(task, fraction) hears this thread's progress, and may return true to cancel. Of
 * several, only the newest hears. It must end on the thread that made it.
 *
 * An exception from it cancels too: the first call that can stop throws DLA_ERR_CANCELLED on all ranks, with
 * the exception nested on its own. */
class Progress {
  public:
    template <class Function> explicit Progress(Function function) {
        function_ = [function](const char *task, double fraction) mutable {
            if constexpr (std::is_void_v<std::invoke_result_t<Function &, const char *, double>>)
                return function(task, fraction), false;
            else
                return static_cast<bool>(function(task, fraction));
        };
        older_ = std::exchange(newest(), this);
        listen();
    }
    Progress(const Progress &) = delete;
    Progress &operator=(const Progress &) = delete;
    ~Progress() {
        Progress **link = &newest();
        while (*link && *link != this)
            link = &(*link)->older_;
        *link = *link ? older_ : nullptr;
        listen();
    }

    /** What the function has thrown and no call has reported yet, or null. See Grid::agree(). */
    static std::exception_ptr pending() { return detail::progress_exception; }

  private:
    static Progress *&newest() {
        static thread_local Progress *progress;
        return progress;
    }
    static void listen() {
        detail::progress_exception = nullptr;
        dla_set_progress(newest() ? hear : nullptr, newest());
    }
    static int hear(void *context, const char *task, double fraction) noexcept {
        try {
            return detail::progress_exception || static_cast<Progress *>(context)->function_(task, fraction);
        } catch (...) {
            detail::progress_exception = std::current_exception();
            return 1;
        }
    }

    std::function<bool(const char *, double)> function_;
    Progress *older_;
};

/* Options. Their fields are those of the C structs to which they convert. */

struct Layout {
    int64_t block_rows = 0, block_cols = 0;
    int first_row = 0, first_col = 0;
    dla_memory memory = DLA_MEMORY_HOST;
    operator dla_layout() const { return {block_rows, block_cols, first_row, first_col, memory, {}}; }
};

/** With a path, the work is saved there at the interval, and goes on from it. */
struct Checkpoints {
    std::string path = {};
    double seconds = 600;
};

struct FactorOptions {
    dla_triangle triangle = {};
    bool restore = false;
    std::optional<double> tolerance = {};
    bool tournament = false;
    Checkpoints checkpoints = {};
    operator dla_factor_options() const {
        return {triangle, restore, tolerance.value_or(0), tolerance.has_value(), tournament, {}};
    }
};

struct SolveOptions {
    dla_method method = {};
    dla_triangle triangle = {};
    bool mixed_precision = false, no_equilibration = false, no_refinement = false, no_estimates = false;
    std::optional<double> tolerance = {};
    double ridge = 0;
    const dla_vector *weights = nullptr;
    const dla_matrix *constraints = nullptr, *constraint_values = nullptr;
    Checkpoints checkpoints = {};
    operator dla_linsolve_options() const {
        return {method,
                triangle,
                mixed_precision,
                no_equilibration,
                no_refinement,
                no_estimates,
                tolerance.value_or(0),
                tolerance.has_value(),
                0,
                nullptr,
                ridge,
                weights,
                constraints,
                constraint_values,
                {}};
    }
};

struct IterativeOptions {
    const dla_factors *preconditioner = nullptr;
    double tolerance = 0;
    int64_t max_iterations = 0, restart = 0;
    const dla_matrix *guess = nullptr;
    operator dla_iterative_options() const {
        return {preconditioner, tolerance, max_iterations, restart, guess != nullptr, {}};
    }
};

struct EighOptions {
    dla_triangle triangle = DLA_LOWER;
    struct Indices {
        int64_t first = 0;
        std::optional<int64_t> count = {};
    } indices = {};
    /** Above `lower`, and at most `upper`. */
    struct Interval {
        double lower = -std::numeric_limits<double>::infinity(),
               upper = std::numeric_limits<double>::infinity();
    } interval = {};
    double iteration_tolerance = 0, overlap_tolerance = 0;
    operator dla_eigh_options() const {
        dla_eigh_options options = {triangle, DLA_SUBSET_ALL,    0, 0, 0, 0, iteration_tolerance,
                                    0,        overlap_tolerance, {}};
        if (indices.first || indices.count) {
            options.subset = DLA_SUBSET_INDEX;
            options.first = indices.first;
            options.count = indices.count.value_or(-1);
        }
        if (interval.lower != Interval().lower || interval.upper != Interval().upper) {
            if (options.subset != DLA_SUBSET_ALL)
                throw Error(DLA_ERR_ARGUMENT, "the options have both indices and an interval");
            options.subset = DLA_SUBSET_INTERVAL;
            options.lower = interval.lower;
            options.upper = interval.upper;
        }
        return options;
    }
};

struct EigOptions {
    dla_eig_order order = DLA_BY_REAL_PART;
    bool descending = false;
    dla_scalar target = 0;
    int64_t first = 0, count = 0;
    bool no_balancing = false;
    operator dla_eig_options() const {
        dla_eig_order by = target != 0.0 && order == DLA_BY_REAL_PART ? DLA_BY_DISTANCE : order;
        return {by, descending, target.real(), target.imag(), first, count, no_balancing, {}};
    }
};

struct WriteOptions {
    dla_file_format format = DLA_FORMAT_ARRAY;
    dla_file_field field = DLA_FIELD_DEFAULT;
    dla_symmetry symmetry = DLA_GENERAL;
    bool c_order = false, flat = false;
    operator dla_write_options() const { return {format, field, symmetry, c_order, flat, {}}; }
};

namespace detail {

/* For an argument: the struct lasts until the end of the call. */
template <class Struct> const Struct *address(const Struct &options) {
    return &options;
}

/* The default layout, in the memory of the operands: the GPU's if any is there. */
inline Layout beside(const dla_matrix *a, const dla_matrix *b = nullptr) {
    auto is_on_device = [](const dla_matrix *x) {
        dla_layout found;
        return x && dla_matrix_layout(x, &found) == DLA_OK && found.memory == DLA_MEMORY_DEVICE;
    };
    return {0, 0, 0, 0, is_on_device(a) || is_on_device(b) ? DLA_MEMORY_DEVICE : DLA_MEMORY_HOST};
}

inline dla_rank_options rank_options(std::optional<double> tolerance) {
    return {tolerance.value_or(0), tolerance.has_value(), {}};
}

} // namespace detail

/* Matrices. */

/** Entries in this process's memory, column by column. It owns nothing. */
template <class T> struct Block {
    T *data;
    int64_t rows, cols, ld;
    T &operator()(int64_t i, int64_t j) const { return data[i + j * ld]; }
};

/** The same in a GPU's memory, which the host must not touch. */
template <class T> struct DeviceBlock {
    T *data;
    int64_t rows, cols, ld;
};

enum class Order { column_major, row_major };

template <class T> class Vector;

/** A matrix, or a view that shares and keeps alive another's entries. It moves, and clone() copies. */
template <class T> class Matrix {
  public:
    using value_type = T;
    static constexpr dla_type type = detail::Element<T>::value;

    /** No matrix, as after a move. */
    Matrix() : grid_(nullptr, nullptr) {}
    /** Zeros. */
    Matrix(int64_t rows, int64_t cols, const Grid &grid = {}, const Layout &layout = {})
        : Matrix(make(grid, dla_matrix_create, grid, type, rows, cols, detail::address<dla_layout>(layout))) {
    }
    Matrix(int64_t rows, int64_t cols, const Layout &layout) : Matrix(rows, cols, Grid(), layout) {}
    Matrix(Matrix &&) noexcept = default;
    Matrix &operator=(Matrix &&) &noexcept = default;

    static Matrix band(int64_t n, int64_t lower, int64_t upper, const Grid &grid = {}) {
        return make(grid, dla_matrix_create_band, grid, type, n, lower, upper);
    }
    static Matrix packed(int64_t n, dla_structure structure, dla_triangle triangle = DLA_LOWER,
                         const Grid &grid = {}, const Layout &layout = {}) {
        return make(grid, dla_matrix_create_packed, grid, type, n, structure, triangle,
                    detail::address<dla_layout>(layout));
    }
    static Matrix read_packed(const std::string &path, dla_structure structure,
                              dla_triangle triangle = DLA_LOWER, const Grid &grid = {}) {
        return make(grid, dla_matrix_read_packed, grid, path.c_str(), type, structure, triangle, nullptr);
    }
    /** The caller's local array, which lies in the layout's memory and must outlive it. */
    static Matrix wrap(int64_t rows, int64_t cols, T *data, int64_t ld, const Grid &grid = {},
                       const Layout &layout = {}) {
        return make(grid, dla_matrix_wrap, grid, type, rows, cols, detail::address<dla_layout>(layout), data,
                    ld);
    }
    static Matrix read(const std::string &path, const Grid &grid = {}, const Layout &layout = {}) {
        return make(grid, dla_matrix_read, grid, path.c_str(), type, detail::address<dla_layout>(layout));
    }
    /** Takes over a C handle, unless it is of another type. */
    static Matrix adopt(dla_matrix *handle) {
        if (dla_matrix_type(handle) != type)
            throw Error(DLA_ERR_ARGUMENT, "dla::Matrix::adopt: the handle is not a matrix of this type");
        std::shared_ptr<dla_matrix> owner(handle, ::dla_matrix_destroy);
        return Matrix(Grid(owner, dla_matrix_grid(handle)), owner);
    }

    template <class U> static Matrix adopt(const Matrix<U> &) = delete;

    operator dla_matrix *() noexcept { return handle_.get(); }
    operator const dla_matrix *() const noexcept { return handle_.get(); }
    explicit operator bool() const noexcept { return handle_ != nullptr; }

    int64_t rows() const { return dla_matrix_rows(*this); }
    int64_t cols() const { return dla_matrix_cols(*this); }
    Grid grid() const {
        if (!handle_)
            throw Error(DLA_ERR_ARGUMENT, "the dla::Matrix has never been made, or has been moved from");
        return grid_;
    }
    Layout layout() const {
        dla_layout found;
        check(dla_matrix_layout(*this, &found));
        return {found.block_rows, found.block_cols, found.first_row, found.first_col,
                static_cast<dla_memory>(found.memory)};
    }
    dla_memory memory() const { return detail::beside(*this).memory; }

    /** A copy of a dense matrix, with the same block sizes. */
    Matrix to_memory(dla_memory wanted) const {
        Layout there = layout();
        there.memory = wanted;
        Matrix copy(rows(), cols(), grid_, there);
        copy.assign(*this);
        return copy;
    }
    template <class U = T> Matrix<U> clone() const {
        return Matrix<U>::make(grid_, dla_matrix_clone, *this, Matrix<U>::type);
    }
    /** Zeros on the same ranks. */
    template <class U = T> Matrix<U> like() const {
        return Matrix<U>::make(grid_, dla_matrix_create_like, *this, Matrix<U>::type);
    }

    Matrix to_packed(dla_structure structure, dla_triangle triangle = DLA_LOWER) const {
        return make(grid_, dla_packed_from_dense, *this, structure, triangle);
    }
    /** A dense copy of any kind of matrix. */
    Matrix to_dense() const {
        Matrix dense(rows(), cols(), grid(), detail::beside(*this));
        check((dla_packed_structure(*this)  ? dla_packed_to_dense
               : dla_band_lower(*this) >= 0 ? dla_band_to_dense
                                            : dla_redistribute)(*this, dense));
        return dense;
    }

    /** As with a pointer, the constness of a matrix does not reach its views. These are local. */
    Matrix view(int64_t row, int64_t col, int64_t rows, int64_t cols) const {
        return make(grid_, dla_matrix_view, handle_.get(), row, col, rows, cols);
    }
    Vector<T> row(int64_t index) const {
        return Vector<T>::make(grid_, dla_matrix_view_row, handle_.get(), index);
    }
    Vector<T> col(int64_t index) const {
        return Vector<T>::make(grid_, dla_matrix_view_col, handle_.get(), index);
    }

    /** Each throws for a matrix in the other memory. */
    Block<T> local() { return local_as<Block<T>>(DLA_MEMORY_HOST); }
    Block<const T> local() const { return local_as<Block<const T>>(DLA_MEMORY_HOST); }
    DeviceBlock<T> device_local() { return local_as<DeviceBlock<T>>(DLA_MEMORY_DEVICE); }
    DeviceBlock<const T> device_local() const { return local_as<DeviceBlock<const T>>(DLA_MEMORY_DEVICE); }
    int64_t global_row(int64_t local_row) const { return dla_matrix_global_row(*this, local_row); }
    int64_t global_col(int64_t local_col) const { return dla_matrix_global_col(*this, local_col); }
    int owner(int64_t row, int64_t col) const { return dla_matrix_owner(*this, row, col); }

    T get(int64_t row, int64_t col) const {
        dla_scalar value;
        check(dla_matrix_get(*this, row, col, &value));
        return detail::narrow<T>(value);
    }
    void set(int64_t row, int64_t col, T value) { check(dla_matrix_set(*this, row, col, dla_scalar(value))); }

    /** Sets each of this rank's entries, or those in one triangle, to entry(row, col). An exception is
     * handled as by Grid::together().
     */
    template <class Entry> void fill(Entry &&entry, std::optional<dla_triangle> only = {}) {
        static_assert(std::is_invocable_v<Entry &, int64_t, int64_t>,
                      "fill takes a function of a row and a column");
        fill_blocks(
            [&](int64_t row, int64_t col, Block<T> block) {
                for (int64_t j = 0; j < block.cols; j++)
                    for (int64_t i = 0; i < block.rows; i++)
                        block(i, j) = detail::convert<T>(entry(row + i, col + j));
            },
            only);
    }
    /** Likewise calls function(row, col, block) for each of this rank's blocks. */
    template <class Function> void fill_blocks(Function &&function, std::optional<dla_triangle> only = {}) {
        static_assert(std::is_void_v<std::invoke_result_t<Function &, int64_t, int64_t, Block<T> &>>,
                      "the function returns nothing; to fail, it throws");
        struct Filling {
            Function &function;
            std::exception_ptr thrown;
        } filling = {function, nullptr};
        dla_fill_fn visit = [](void *context, int64_t row, int64_t col, int64_t rows, int64_t cols,
                               void *data, int64_t ld) {
            Filling &state = *static_cast<Filling *>(context);
            Block<T> block = {static_cast<T *>(data), rows, cols, ld};
            state.thrown = detail::thrown_by([&] { state.function(row, col, block); });
            return state.thrown ? 1 : 0;
        };
        dla_status status = only ? dla_matrix_fill_triangle(*only, *this, visit, &filling)
                                 : dla_matrix_fill(*this, visit, &filling);
        if (status == DLA_ERR_CALLBACK)
            grid_.agree(filling.thrown);
        check(status);
    }
    void fill_constant(T value) { check(dla_matrix_fill_constant(*this, dla_scalar(value))); }
    void fill_identity() { check(dla_matrix_fill_identity(*this)); }
    void fill_random(uint64_t seed) { check(dla_matrix_fill_random(*this, seed)); }

    /** What assemble() gives its function. A patch is column-major. */
    class Patches {
      public:
        void add(int64_t row, int64_t col, T value) { check(dla_accumulate(a_, row, col, 1, 1, &value, 1)); }
        void put(int64_t row, int64_t col, T value) { check(dla_put(a_, row, col, 1, 1, &value, 1)); }
        void add(const std::vector<int64_t> &rows, const std::vector<int64_t> &cols,
                 const std::vector<T> &patch) {
            combine(DLA_COMBINE_SUM, rows, cols, patch);
        }
        void put(const std::vector<int64_t> &rows, const std::vector<int64_t> &cols,
                 const std::vector<T> &patch) {
            combine(DLA_COMBINE_REPLACE, rows, cols, patch);
        }

      private:
        friend Matrix;
        explicit Patches(dla_matrix *a) : a_(a) {}
        void combine(dla_combination how, const std::vector<int64_t> &rows, const std::vector<int64_t> &cols,
                     const std::vector<T> &patch) {
            int64_t m = detail::length_of(rows), n = detail::length_of(cols);
            if (detail::length_of(patch) != m * n)
                throw Error(DLA_ERR_ARGUMENT, "the patch must have " + detail::size_text(m, n) + " entries");
            check(dla_combine_indexed(a_, how, rows.data(), cols.data(), m, n, patch.data(), m));
        }
        dla_matrix *a_;
    };

    /** Calls function(patches) on every rank, in a deferred epoch that ends whatever happens. An exception is
     * handled as by Grid::together(). */
    template <class Function> void assemble(Function &&function) {
        check(dla_access_begin(*this, DLA_ACCESS_DEFERRED));
        Patches patches(*this);
        std::exception_ptr thrown = detail::thrown_by([&] { std::forward<Function>(function)(patches); });
        check(dla_access_end(*this));
        grid_.agree(thrown);
    }

    /** From all the entries, which count only on the root. */
    void scatter(const std::vector<T> &entries, int root = DLA_ALL_RANKS, Order order = Order::column_major) {
        if (grid().max(int{is_root(root) && detail::length_of(entries) != rows() * cols()}))
            throw Error(DLA_ERR_ARGUMENT, "scatter needs " + detail::size_text(rows(), cols()) + " entries");
        check(order == Order::row_major ? dla_matrix_scatter_row_major(*this, root, entries.data(), cols())
                                        : dla_matrix_scatter(*this, root, entries.data(), rows()));
    }
    /** All the entries on the root, and none elsewhere. */
    std::vector<T> gather(int root = DLA_ALL_RANKS, Order order = Order::column_major) const {
        std::vector<T> entries;
        bool lacks_room = false;
        try {
            entries = detail::room_for<T>(is_root(root) ? rows() * cols() : 0);
        } catch (const std::exception &) {
            lacks_room = true;
        }
        if (grid().max(int{lacks_room}))
            throw Error(DLA_ERR_MEMORY,
                        "gather has no room for " + detail::size_text(rows(), cols()) + " entries");
        check(order == Order::row_major ? dla_matrix_gather_row_major(*this, root, entries.data(), cols())
                                        : dla_matrix_gather(*this, root, entries.data(), rows()));
        return entries;
    }

    void scatter(const std::vector<T> &entries, Order order) { scatter(entries, DLA_ALL_RANKS, order); }
    std::vector<T> gather(Order order) const { return gather(DLA_ALL_RANKS, order); }

    /** Copies op(from), which may have any layout and type. */
    template <class U> void assign(const Matrix<U> &from, dla_op op = DLA_NO_TRANS) {
        check(op == DLA_NO_TRANS ? dla_redistribute(from, *this) : dla_transpose(op, from, *this));
    }
    void write(const std::string &path, const WriteOptions &options = {}) const {
        check(dla_matrix_write(*this, path.c_str(), detail::address<dla_write_options>(options)));
    }

  private:
    template <class> friend class Matrix;
    friend Vector<T>;
    Matrix(Grid grid, std::shared_ptr<dla_matrix> handle)
        : grid_(std::move(grid)), handle_(std::move(handle)) {}

    template <class Function, class... Arguments>
    static Matrix make(const Grid &grid, Function function, const Arguments &...arguments) {
        dla_matrix *made = nullptr;
        check(function(arguments..., &made));
        return Matrix(grid, std::shared_ptr<dla_matrix>(made, ::dla_matrix_destroy));
    }
    template <class Part> Part local_as(dla_memory expected) const {
        if (memory() != expected)
            throw Error(DLA_ERR_ARGUMENT,
                        expected == DLA_MEMORY_HOST
                            ? "the dla::Matrix is on a GPU; use device_local() or to_memory(DLA_MEMORY_HOST)"
                            : "the dla::Matrix is not on a GPU; use local() or to_memory(DLA_MEMORY_DEVICE)");
        dla_local part;
        check(dla_matrix_local(*this, &part));
        return {static_cast<T *>(part.data), part.rows, part.cols, part.ld};
    }
    bool is_root(int root) const { return root == DLA_ALL_RANKS || root == grid_.rank(); }

    Grid grid_;
    std::shared_ptr<dla_matrix> handle_;
    dla_vector *vector_ = nullptr; /* that lends the handle, if any */
};

/** A matrix of one column or row, which the C functions for vectors take too. */
template <class T> class Vector : public Matrix<T> {
  public:
    explicit Vector(int64_t length, const Grid &grid = {}, const Layout &layout = {})
        : Vector(make(grid, dla_vector_create, grid, Matrix<T>::type, length,
                      detail::address<dla_layout>(layout))) {}

    Vector() = default;
    /** Takes over a result of one column or row. */
    Vector(Matrix<T> &&a) : Vector(a.cols() == 1 ? a.col(0) : a.row(0)) {
        if (a.cols() != 1 && a.rows() != 1)
            throw Error(DLA_ERR_ARGUMENT,
                        "a matrix of " + detail::size_text(a.rows(), a.cols()) + " is no vector");
        a = Matrix<T>();
    }
    Vector(Vector &&) noexcept = default;
    Vector &operator=(Vector &&) &noexcept = default;

    operator dla_vector *() noexcept { return this->handle_ ? this->vector_ : nullptr; }
    operator const dla_vector *() const noexcept { return this->handle_ ? this->vector_ : nullptr; }
    int64_t length() const { return dla_vector_length(*this); }

    using Matrix<T>::get, Matrix<T>::set, Matrix<T>::view;
    T get(int64_t i) const { return this->cols() == 1 ? get(i, 0) : get(0, i); }
    void set(int64_t i, T value) { this->cols() == 1 ? set(i, 0, value) : set(0, i, value); }
    Vector view(int64_t start, int64_t length) const {
        return make(this->grid(), dla_vector_view, this->vector_, start, length);
    }
    /** Sets each of this rank's entries to entry(i). */
    template <class Entry> void fill(Entry &&entry) {
        Matrix<T>::fill([&](int64_t i, int64_t j) { return entry(i + j); });
    }

  private:
    friend Matrix<T>;
    Vector(const Grid &grid, const std::shared_ptr<dla_vector> &owner)
        : Matrix<T>(grid, {owner, dla_vector_matrix(owner.get())}) {
        this->vector_ = owner.get();
    }

    template <class Function, class... Arguments>
    static Vector make(const Grid &grid, Function function, const Arguments &...arguments) {
        dla_vector *made = nullptr;
        check(function(arguments..., &made));
        return Vector(grid, std::shared_ptr<dla_vector>(made, ::dla_vector_destroy));
    }
};

namespace detail {

template <class T> struct Output {
    Output(Matrix<T> &a) : matrix(a) {}
    Output(Matrix<T> &&a) : matrix(a) {}
    Matrix<T> &matrix;
};

} // namespace detail

/** A parameter for a matrix that is written, which may be a temporary view. */
template <class T> using Output = typename detail::Identity<detail::Output<T>>::type;

/** The determinant is phase * exp(log_magnitude). */
template <class T> struct Determinant {
    double log_magnitude;
    T phase;
};

/** A factorization. It keeps the storage alive. */
template <class T> class Factors {
  public:
    Factors() = default;
    /** Of a copy of `a`. Singular factors are made, and refuse to solve. */
    explicit Factors(const Matrix<T> &a, dla_method method = DLA_LU, const FactorOptions &options = {})
        : Factors(in_place(a.clone(), method, options)) {}

    /** Saves the copy by overwriting `a`. */
    static Factors in_place(Output<T> a, dla_method method = DLA_LU, const FactorOptions &options = {}) {
        dla_factors *made = nullptr;
        const dla_factor_options given = options;
        const auto &[path, seconds] = options.checkpoints;
        dla_status status = path.empty() ? dla_factor(a.matrix, method, &given, &made)
                                         : dla_factor_resumable(a.matrix, method, &given, path.c_str(),
                                                                seconds, nullptr, &made);
        check(status == DLA_ERR_SINGULAR ? DLA_OK : status);
        return Factors(a.matrix.grid(), made);
    }

    static Factors load(const std::string &path, const Grid &grid = {}, const Layout &layout = {}) {
        dla_factors *made = nullptr;
        check(dla_factors_load(grid, path.c_str(), detail::address<dla_layout>(layout), &made));
        Factors factors(grid, made);
        if (dla_matrix_type(dla_factors_matrix(made)) != Matrix<T>::type)
            throw Error(DLA_ERR_ARGUMENT, path + " holds factors of another type");
        return factors;
    }

    /** Takes over a C handle on factors that lie on the grid, unless they are of another type. */
    static Factors adopt(const Grid &grid, dla_factors *handle) {
        if (dla_matrix_type(dla_factors_matrix(handle)) != Matrix<T>::type)
            throw Error(DLA_ERR_ARGUMENT, "dla::Factors::adopt: the handle is not of factors of this type");
        return Factors(grid, handle);
    }

    operator dla_factors *() noexcept { return handle_.get(); }
    operator const dla_factors *() const noexcept { return handle_.get(); }
    int64_t rows() const { return dla_matrix_rows(dla_factors_matrix(*this)); }
    int64_t cols() const { return dla_matrix_cols(dla_factors_matrix(*this)); }
    int64_t rank() const { return dla_factors_rank(*this); }

    /** x may be b. */
    void solve(const Matrix<T> &b, Output<T> x, dla_op op = DLA_NO_TRANS) const {
        check(dla_solve(*this, op, b, x.matrix));
    }
    Matrix<T> solve(const Matrix<T> &b, dla_op op = DLA_NO_TRANS) const {
        Matrix<T> x(op == DLA_NO_TRANS ? cols() : rows(), b.cols(), b.grid(),
                    detail::beside(dla_factors_matrix(*this), b));
        solve(b, x, op);
        return x;
    }
    /** It is packed if the factors are. */
    Matrix<T> inverse() const {
        dla_triangle stored = dla_packed_triangle(dla_factors_matrix(*this));
        dla_structure structure =
            dla_factors_method(*this) == DLA_CHOLESKY ? DLA_STRUCTURE_HERMITIAN : DLA_STRUCTURE_TRIANGULAR;
        Matrix<T> x = stored ? Matrix<T>::packed(rows(), structure, stored, grid_)
                             : Matrix<T>(cols(), rows(), grid_, detail::beside(dla_factors_matrix(*this)));
        check(dla_inverse(*this, x));
        return x;
    }
    Determinant<T> log_determinant() const {
        double magnitude;
        dla_scalar phase;
        check(dla_log_determinant(*this, &magnitude, &phase));
        return {magnitude, detail::narrow<T>(phase)};
    }
    /** `norm` is that kind of the matrix's, from before it was factored. */
    double rcond(dla_norm_kind kind, double norm) const {
        double estimate;
        check(dla_rcond(*this, kind, norm, &estimate));
        return estimate;
    }
    void save(const std::string &path) const { check(dla_factors_save(*this, path.c_str())); }

    /** Those of dla/update.h, for Cholesky factors. */
    void update(const Matrix<T> &x) { check(dla_cholesky_update(*this, x)); }
    void downdate(const Matrix<T> &x) { check(dla_cholesky_downdate(*this, x)); }
    void append(const Matrix<T> &columns) { check(dla_cholesky_append(*this, columns)); }
    void remove(int64_t first, int64_t count = 1) { check(dla_cholesky_remove(*this, first, count)); }

  private:
    struct Destroy {
        void operator()(dla_factors *factors) const { ::dla_factors_destroy(factors); }
    };
    Factors(Grid grid, dla_factors *handle) : grid_(std::move(grid)), handle_(handle) {}

    Grid grid_;
    std::unique_ptr<dla_factors, Destroy> handle_;
};

/* The conversions to pointers must not make these compile. */
template <class T> void operator==(const Matrix<T> &, const Matrix<T> &) = delete;
template <class T> void operator!=(const Matrix<T> &, const Matrix<T> &) = delete;
template <class T> void operator<<(std::ostream &, const Matrix<T> &) = delete;
void dla_grid_destroy(const Grid &) = delete;
template <class T> void dla_matrix_destroy(const Matrix<T> &) = delete;
template <class T> void dla_vector_destroy(const Vector<T> &) = delete;
template <class T> void dla_factors_destroy(const Factors<T> &) = delete;

/* Operations. They keep their inputs, and make their results on the first one's grid and in its memory. */

/** C = alpha op(A) op(B) + beta C. */
template <class T>
void gemm(dla_op op_a, dla_op op_b, dla_scalar alpha, const Matrix<T> &a, const Matrix<T> &b, dla_scalar beta,
          Output<T> c) {
    check(dla_gemm(op_a, op_b, alpha, a, b, beta, c.matrix));
}

/** op(A) op(B). */
template <class T>
Matrix<T> multiply(const Matrix<T> &a, const Matrix<T> &b, dla_op op_a = DLA_NO_TRANS,
                   dla_op op_b = DLA_NO_TRANS) {
    Matrix<T> c(op_a == DLA_NO_TRANS ? a.rows() : a.cols(), op_b == DLA_NO_TRANS ? b.cols() : b.rows(),
                a.grid(), detail::beside(a, b));
    gemm(op_a, op_b, 1, a, b, 0, c);
    return c;
}

/** B = alpha op(A) + beta B. */
template <class T>
void add(dla_scalar alpha, const Matrix<T> &a, dla_scalar beta, Output<T> b, dla_op op = DLA_NO_TRANS) {
    check(dla_add(op, alpha, a, beta, b.matrix));
}

template <class T> double norm(const Matrix<T> &a, dla_norm_kind kind = DLA_NORM_FROBENIUS) {
    double result;
    check(dla_norm(kind, a, &result));
    return result;
}

namespace detail {

template <class T, class Function> Vector<T> totals(Function function, const Matrix<T> &a, int64_t length) {
    Vector<T> x(length, a.grid(), beside(a));
    check(function(a, x));
    return x;
}

} // namespace detail

template <class T> Vector<T> row_sums(const Matrix<T> &a) {
    return detail::totals(dla_row_sums, a, a.rows());
}
template <class T> Vector<T> col_sums(const Matrix<T> &a) {
    return detail::totals(dla_col_sums, a, a.cols());
}
template <class T> Vector<T> row_means(const Matrix<T> &a) {
    return detail::totals(dla_row_means, a, a.rows());
}
template <class T> Vector<T> col_means(const Matrix<T> &a) {
    return detail::totals(dla_col_means, a, a.cols());
}

/** Adds alpha x[i] to row i, or to column i. */
template <class T> void shift_rows(dla_scalar alpha, const Vector<T> &x, Output<T> a) {
    check(dla_shift_rows(alpha, x, a.matrix));
}
template <class T> void shift_cols(dla_scalar alpha, const Vector<T> &x, Output<T> a) {
    check(dla_shift_cols(alpha, x, a.matrix));
}

template <class T, class Report = dla_report> struct Solution {
    Matrix<T> x;
    Report report;
};

namespace detail {

template <class T>
Solution<T> solve(const Matrix<T> &a, const Matrix<T> &b, const dla_linsolve_options &options,
                  const Checkpoints &saved) {
    Solution<T> found = {Matrix<T>(a.cols(), b.cols(), a.grid(), beside(a, b)), {}};
    check(saved.path.empty() ? dla_linsolve(a, b, found.x, &options, &found.report)
                             : dla_linsolve_resumable(a, b, found.x, &options, saved.path.c_str(),
                                                      saved.seconds, nullptr, &found.report));
    return found;
}

template <class T, class Operator, class OnMatrix, class OnOperator>
Solution<T, dla_iterative_report> iterate(OnMatrix on_matrix, OnOperator on_operator, Operator &a,
                                          const Matrix<T> &b, const IterativeOptions &options) {
    Solution<T, dla_iterative_report> found = {b.like(), {}};
    const dla_iterative_options given = options;
    if (options.guess)
        check(dla_redistribute(options.guess, found.x));
    if constexpr (std::is_invocable_v<Operator &, const Matrix<T> &, Matrix<T> &>) {
        (void)on_matrix;
        std::pair<Operator &, std::exception_ptr> state = {a, nullptr};
        dla_operator_fn apply = [](void *context, const dla_matrix *x, dla_matrix *y) {
            auto &applying = *static_cast<std::pair<Operator &, std::exception_ptr> *>(context);
            applying.second = thrown_by([&] {
                const Matrix<T> input = Matrix<T>::adopt(const_cast<dla_matrix *>(x));
                Matrix<T> output = Matrix<T>::adopt(y);
                applying.first(input, output);
                if (static_cast<dla_matrix *>(output) != y)
                    check(dla_redistribute(output, y));
            });
            return applying.second ? 1 : 0;
        };
        dla_status status = on_operator(apply, &state, b, found.x, &given, &found.report);
        if (status == DLA_ERR_CALLBACK)
            b.grid().agree(state.second);
        check(status);
    } else {
        (void)on_operator;
        check(on_matrix(a, b, found.x, &given, &found.report));
    }
    return found;
}

} // namespace detail

/** dla_linsolve(). */
template <class T>
Solution<T> solve(const Matrix<T> &a, const Matrix<T> &b, const SolveOptions &options = {}) {
    return detail::solve(a, b, options, options.checkpoints);
}

/** The same, but `factors` are tried first unless they are empty, and any new ones take their place. If they
 * are of single precision and A is not, it is mixed precision, and they become empty where that fails. */
template <class T, class U>
Solution<T> solve(const Matrix<T> &a, const Matrix<T> &b, Factors<U> &factors,
                  const SolveOptions &options = {}) {
    dla_linsolve_options given = options;
    given.factors = factors;
    given.keep_factors = 1;
    given.mixed_precision = sizeof(Complex<U>) < sizeof(Complex<T>);
    Solution<T> found = detail::solve(a, b, given, options.checkpoints);
    if (dla_factors *made = std::exchange(found.report.factors, nullptr)) {
        bool fits = dla_matrix_type(dla_factors_matrix(made)) == Matrix<U>::type;
        factors = fits ? Factors<U>::adopt(a.grid(), made) : Factors<U>();
        ::dla_factors_destroy(fits ? nullptr : made);
    }
    return found;
}

/** `a` is a matrix, or a function(x, y) that sets y = A x on all ranks together. Its exception is handled as
 * by Grid::together(). */
template <class T, class Operator>
Solution<T, dla_iterative_report> gmres(Operator &&a, const Matrix<T> &b,
                                        const IterativeOptions &options = {}) {
    return detail::iterate(dla_gmres, dla_gmres_operator, a, b, options);
}

template <class T, class Operator>
Solution<T, dla_iterative_report> cg(Operator &&a, const Matrix<T> &b, const IterativeOptions &options = {}) {
    return detail::iterate(dla_cg, dla_cg_operator, a, b, options);
}

template <class Value, class T> struct Eigenpairs {
    std::vector<Value> values;
    Matrix<T> vectors;
};

namespace detail {

template <class T>
Eigenpairs<double, T> eigh(const Matrix<T> &a, const Matrix<T> *b, dla_eigh_options options,
                           bool has_vectors) {
    int64_t n = a.rows(), found = 0;
    int64_t most = options.subset == DLA_SUBSET_INDEX ? std::max<int64_t>(0, std::min(n, options.count)) : n;
    auto values = room_for<double>(n);
    Matrix<T> vectors = has_vectors ? Matrix<T>(n, most, a.grid(), beside(a)) : Matrix<T>();
    check(b ? dla_eigh_generalized(DLA_FORM_AX_LBX, a, *b, values.data(), vectors, &options, &found)
            : dla_eigh(a, values.data(), vectors, &options, &found));
    values.resize(static_cast<size_t>(found));
    if (has_vectors && found < most)
        vectors = vectors.view(0, 0, n, found).clone();
    return {std::move(values), std::move(vectors)};
}

template <class T, class Function> Matrix<T> function_of(Function function, const Matrix<T> &a) {
    Matrix<T> x = a.like();
    check(function(a, x));
    return x;
}

} // namespace detail

template <class T> Eigenpairs<double, T> eigh(const Matrix<T> &a, const EighOptions &options = {}) {
    return detail::eigh<T>(a, nullptr, options, true);
}

/** A x = lambda B x. U is T, and keeps `{}` for the options. */
template <class T, class U>
Eigenpairs<double, T> eigh(const Matrix<T> &a, const Matrix<U> &b, const EighOptions &options = {}) {
    return detail::eigh<T>(a, &b, options, true);
}

template <class T, class U>
std::vector<double> eigvalsh(const Matrix<T> &a, const Matrix<U> &b, const EighOptions &options = {}) {
    return detail::eigh<T>(a, &b, options, false).values;
}

template <class T> std::vector<double> eigvalsh(const Matrix<T> &a, const EighOptions &options = {}) {
    return detail::eigh<T>(a, nullptr, options, false).values;
}

/** All the values, and the right vectors that the options choose. */
template <class T>
Eigenpairs<dla_scalar, Complex<T>> eig(const Matrix<T> &a, const EigOptions &options = {}) {
    int64_t n = a.rows(), count = options.count ? options.count : n - options.first;
    Eigenpairs<dla_scalar, Complex<T>> found = {
        detail::room_for<dla_scalar>(n),
        {n, std::max<int64_t>(0, std::min(n, count)), a.grid(), detail::beside(a)}};
    check(dla_eig(a, found.values.data(), nullptr, found.vectors, nullptr,
                  detail::address<dla_eig_options>(options)));
    return found;
}

template <class T> std::vector<dla_scalar> eigvals(const Matrix<T> &a, const EigOptions &options = {}) {
    auto values = detail::room_for<dla_scalar>(a.rows());
    check(dla_eig(a, values.data(), nullptr, nullptr, nullptr, detail::address<dla_eig_options>(options)));
    return values;
}

template <class T> struct Svd {
    Matrix<T> u;
    std::vector<double> values;
    Matrix<T> vh;
};

/** The thin decomposition, unless it is to be full. */
template <class T> Svd<T> svd(const Matrix<T> &a, bool full = false) {
    int64_t m = a.rows(), n = a.cols(), k = std::min(m, n);
    Layout layout = detail::beside(a);
    Svd<T> found = {{m, full ? m : k, a.grid(), layout},
                    detail::room_for<double>(k),
                    {full ? n : k, n, a.grid(), layout}};
    check(dla_svd(a, found.values.data(), found.u, found.vh));
    return found;
}

template <class T> std::vector<double> svdvals(const Matrix<T> &a) {
    auto values = detail::room_for<double>(std::min(a.rows(), a.cols()));
    check(dla_svd(a, values.data(), nullptr, nullptr));
    return values;
}

template <class T> Matrix<T> pinv(const Matrix<T> &a, std::optional<double> tolerance = {}) {
    Matrix<T> x(a.cols(), a.rows(), a.grid(), detail::beside(a));
    check(dla_pseudo_inverse(a, x, detail::address(detail::rank_options(tolerance)), nullptr));
    return x;
}

template <class T> struct Qr { Matrix<T> q, r; };

/** The thin factors. */
template <class T> Qr<T> qr(const Matrix<T> &a) {
    Factors<T> factors(a, DLA_QR);
    int64_t k = std::min(a.rows(), a.cols());
    Qr<T> found = {{a.rows(), k, a.grid(), detail::beside(a)}, {k, a.cols(), a.grid(), detail::beside(a)}};
    check(dla_qr_form_q(factors, found.q));
    check(dla_qr_form_r(factors, found.r));
    return found;
}

template <class T> struct Schur {
    Matrix<T> form, z;
    std::vector<dla_scalar> values;
    int64_t leading;
};

template <class T> Schur<T> schur(const Matrix<T> &a, dla_region region = DLA_NO_REGION) {
    Schur<T> found = {a.like(), a.like(), detail::room_for<dla_scalar>(a.rows()), 0};
    dla_schur_options options = {region, {}};
    check(dla_schur(a, found.form, found.z, found.values.data(), &options, &found.leading));
    return found;
}

template <class T> Matrix<T> expm(const Matrix<T> &a) {
    return detail::function_of(dla_expm, a);
}
template <class T> Matrix<T> sqrtm(const Matrix<T> &a) {
    return detail::function_of(dla_sqrtm, a);
}
template <class T> Matrix<T> logm(const Matrix<T> &a) {
    return detail::function_of(dla_logm, a);
}

template <class T>
Matrix<T> sylvester(const Matrix<T> &a, const Matrix<T> &b, const Matrix<T> &c,
                    dla_equation kind = DLA_CONTINUOUS) {
    Matrix<T> x = c.like();
    check(dla_sylvester(kind, a, b, c, x));
    return x;
}

template <class T>
Matrix<T> lyapunov(const Matrix<T> &a, const Matrix<T> &c, dla_equation kind = DLA_CONTINUOUS) {
    Matrix<T> x = c.like();
    check(dla_lyapunov(kind, a, c, x));
    return x;
}

} // namespace dla

#endif
