/* Matrices' files in any format. All of this is collective, and gives up on every rank alike. */
#pragma once

#include "command.h"
#include "formats/format.h"

/* For the caller to destroy. Sets shape->is_flat and shape->may_be_flat. */
dla_matrix *read_file(invocation *in, const char *spelling, array *shape);

/* Local. */
bool is_market_file(const char *spelling);

/* Whether write_file() could write there. The options may be NULL. */
bool check_write(invocation *in, const char *spelling, const dla_write_options *options);
bool write_file(invocation *in, const dla_matrix *a, const char *spelling, const dla_write_options *options);
