/* The memory of a solver's job. */
#pragma once

#include "core/device/session.h"

/* The bytes on the device and on the host for a job of these shapes, with its lists, unless it is refused.
 * The session's `work` and `host_work` must hold them when the block operation comes; otherwise that runs on
 * the host. */
bool dlai_solver_bytes(solver_job job, int64_t bytes[2]);
