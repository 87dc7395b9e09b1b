/* Progress reports. */
#pragma once

#include "core/common.h"

bool dlai_progress_wanted(void);
void dlai_progress(const char *task, double fraction);
