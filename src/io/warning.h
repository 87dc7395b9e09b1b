/* What dla_file_warning() tells. */
#pragma once

#include "core/common.h"

void dlai_warn(const char *format, ...) PRINTF_LIKE(1);
void dlai_forget_warning(void);
