/* The ways in which a finished draft gets to its target. All of this is local, and leaves the cause of a
 * failure in errno. */
#pragma once

#include "dist/comm/file_path.h"
#include <sys/types.h>

/* Gives the descriptor's file the owner, group, mode, access list and attributes of the existing one. */
bool dlai_take_identity(int descriptor, const path_end *old);

/* Forces the folder that holds the path to storage. */
bool dlai_sync_folder(const char *path);

/* Copies a file to a stream, or into an existing file. A disk without room leaves that as it was, and until
 * the copy is complete its first byte is zero, which every reader refuses. */
bool dlai_copy_file(const char *source, const path_end *target);

bool dlai_write_all(int descriptor, const char *data, ssize_t bytes);
