/* Whether the ranks have opened one file, or at least copies of one. */
#pragma once

#include "dist/comm/file.h"
#include "dist/handles/call.h"
#include <sys/stat.h>

/* `before` is what stat() said of the path before this rank opened it. Collective, and agreed. */
bool dlai_check_same_file(call *c, file *input, const struct stat *before);
