/* Transfers between host and device, through pinned memory. Blocks are untransposed. */
#pragma once

#include "core/device/session.h"

/* The host's block may be written again at once. */
void dlai_upload(lane l, block host, block device);
/* The host's block is complete after the second. */
void dlai_download(lane l, block device, block host);
void dlai_await_downloads(void);

/* Has the copying lane wait for the computing lane's work up to that ticket, unless it is 0. */
void dlai_copy_after(int64_t ticket);
/* Has the computing lane wait for all that the copying lane has been given. */
void dlai_compute_after_copies(void);
/* Awaits both lanes. */
void dlai_await_device(void);
