/* What a command tells its user. Rank 0 alone prints. */
#pragma once

#include "command.h"

/* Whether this process was spawned. */
extern bool is_copy;

bool is_printer(void);

/* Until this is called the rank is unknown, so a failure waits to be printed. */
void start_printing(const invocation *in);

/* Says it on stderr, and in a JSON report. Does nothing for "". */
void warn(invocation *in, const char *warning);

/* Records the first failure, and says why on stderr. Returns false. */
bool give_up(invocation *in, int exit_status, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Gives up unless the library call succeeded. */
bool succeeded(invocation *in, dla_status status);

/* Gives up unless every rank has got its memory for `what`. Collective. */
bool has_memory(invocation *in, bool has_own, const char *what);

/* A key becomes a JSON member, or with spaces for its underscores the label of a line. */
void report_text(invocation *in, const char *key, const char *text);
void report_count(invocation *in, const char *key, int64_t count);
void report_number(invocation *in, const char *key, double number);

/* The matrix's size, type, grid and block size. */
void report_matrix(invocation *in, const dla_matrix *a);

/* Has the work counted if the grid has GPUs, for report_speed(). A single rank then stops following the
 * progress, which would take the work from cuSOLVER. Collective. */
bool watch_device(invocation *in);

/* Whether a GPU has done any of the work, the slowest rank's time since `start`, and the rate for that many
 * operations in the matrix's type. */
void report_speed(invocation *in, const dla_matrix *a, double start, double operations);

/* Fewer are worth a warning. */
enum { FEW_DIGITS = 4 };

int64_t trusted_digits(double relative_error);
void warn_of_digits(invocation *in, int64_t digits, const char *result, double condition);

/* Returns whether the rank is deficient. */
bool warn_of_rank(invocation *in, int64_t rank, const dla_matrix *a);

void print_report(const invocation *in);

/* Has work that lasts more than a moment show its progress on stderr. */
void show_progress(invocation *in);
void tell_progress(invocation *in, const char *task, double fraction);
void clear_progress(void);

/* From here on SIGTERM and SIGUSR1 cancel a factorization, which saves its checkpoint, and nothing else. */
void stop_on_signal(invocation *in);
