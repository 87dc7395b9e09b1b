/* The frame of every test: one library start, checks that end the whole job, and seeded sweeps. */
#pragma once

#include "core/common.h"
#include <criterion/criterion.h>

/* Runs on the serial library and on every rank count; in a file named *_mpi.c, on the latter alone. The test
 * fails if dla holds more memory afterwards. Tests named public_* are skipped without DLA_TEST_DATA, and
 * those named large_* without DLA_TEST_LARGE. */
#define TEST(suite, name)                                                                                    \
    static void suite##_##name##_body(void);                                                                 \
    static test_body *suite##_##name##_address = suite##_##name##_body;                                      \
    Test(suite, name, .data = &suite##_##name##_address) {                                                   \
        run_test(suite##_##name##_body);                                                                     \
    }                                                                                                        \
    static void suite##_##name##_body(void)

/* For what does not gain from every rank count: the serial library, and 3 ranks. */
#define BRIEF_TEST(suite, name) TEST(suite, name)

/* For what needs certain grids: the serial library, and the rank counts that follow the name. */
#define TEST_ON(suite, name, ...) TEST(suite, name)

/* For the serial library alone. */
#define SERIAL_TEST(suite, name) TEST(suite, name)

typedef void test_body(void);
void run_test(test_body *body);

/* Leaves without finalizing MPI, so that the launcher ends the other ranks. */
_Noreturn void fail_test(const char *file, int line, const char *format, ...) PRINTF_LIKE(3);

#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : fail_test(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)

/* NaN is below nothing. */
#define CHECK_BELOW(value, limit) check_below(__FILE__, __LINE__, #value, value, limit)
void check_below(const char *file, int line, const char *text, double value, double limit);

#define OK(call) CHECK_THAT((call) == DLA_OK, "%s", dla_error_message())

/* That a collective call over all ranks failed alike on each, with the words in its message. */
#define FAILS(call, status, words) check_failure(__FILE__, __LINE__, call, status, words)
void check_failure(const char *file, int line, dla_status got, dla_status expected, const char *words);

/* Repeats the call with one rank's memory running out at each allocation in turn, until it succeeds. */
#define SURVIVES_ALLOCATION_FAILURES(call)                                                                   \
    for (int64_t attempt = arm_allocation(0); allocation_failed(__FILE__, __LINE__, call, attempt);)         \
    attempt = arm_allocation(attempt + 1)
void fail_allocations_on(int rank); /* by default the last */
int64_t arm_allocation(int64_t successes);
bool allocation_failed(const char *file, int line, dla_status got, int64_t attempt);

/* A loop over seeded cases. Each starts afresh, and most shrink the algorithms' thresholds.
 * DLA_TEST_SEED picks other cases, DLA_TEST_ROUNDS and ctest's own DLA_TEST_SHARE multiply their number, and
 * DLA_TEST_CASE runs one. */
#define SWEEP(count) for (int sweep_case = first_case(); start_case(sweep_case, count); sweep_case++)
int first_case(void);
bool start_case(int number, int count);

/* From low to high inclusive, and the same on every rank. */
int64_t draw(int64_t low, int64_t high);

/* Has `release` called on the object when the case or the test ends, newest first. Returns the object. */
void *defer(void (*release)(void *), void *object);

/* Zeroed memory that lasts as long. */
void *case_memory(int64_t count, int64_t size);

/* Paths that last as long: in a folder that all ranks share, and among the public matrices. */
const char *temporary_path(const char *name);
const char *public_path(const char *name);

/* Has rank 0 write the bytes to temporary_path(name), and returns that. Collective. */
const char *temporary_file(const char *name, const void *bytes, size_t count);

int world_rank(void);
int world_size(void);
