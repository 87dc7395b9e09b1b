#pragma once

#include <dla/dla.hpp>

#include <limits>

#define CHECK(condition) require(condition, #condition, __FILE__, __LINE__)

// The Error that the statement throws, which must have the status.
#define THROWN(expected, ...) thrown_by([&] { __VA_ARGS__; }, expected, __FILE__, __LINE__)

inline void require(bool holds, const std::string &what, const char *file, int line) {
    if (!holds)
        dla_abort((file + (":" + std::to_string(line)) + ": " + what).c_str());
}

struct Thrown {
    std::string message;
    int64_t row;
    std::exception_ptr nested;
    bool says(const char *words) const { return message.find(words) != std::string::npos; }
};

template <class Work> Thrown thrown_by(Work work, dla_status expected, const char *file, int line) {
    try {
        work();
    } catch (const dla::Error &error) {
        require(error.status() == expected, error.what(), file, line);
        const auto *nested = dynamic_cast<const std::nested_exception *>(&error);
        return {error.what(), error.row(), nested ? nested->nested_ptr() : nullptr};
    }
    require(false, "nothing was thrown", file, line);
    return {};
}

// Within 30 n rounding errors.
template <class T> bool close(const dla::Matrix<T> &got, const dla::Matrix<T> &expected) {
    dla::Matrix<T> error = got.clone();
    dla::add(-1, expected, 1, error);
    double epsilon = std::numeric_limits<typename dla::Complex<T>::value_type>::epsilon();
    return dla::norm(error) <= 30 * static_cast<double>(got.rows()) * epsilon * dla::norm(expected);
}

void test_device();
void test_handles();
void test_operations();
void test_verdicts();
