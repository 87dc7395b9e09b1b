#include "dist/comm/file.h"

#include "core/settings.h"
#include "dist/comm/file_path.h"
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

typedef union any_file {
    uintptr_t bits;
    MPI_File native;
} any_file;

static MPI_File native(const file *f) {
    return (any_file){.bits = f->handle.bits}.native;
}

static bool succeeded(const file *f, int code) {
    char text[MPI_MAX_ERROR_STRING] = "";
    if (code != MPI_SUCCESS)
        MPI_Error_string(code, text, &(int){0});
    return code == MPI_SUCCESS || file_fail(f, text);
}

/* Open MPI 4 overruns a buffer on a long path and fails on one of a single letter, and ROMIO takes what
 * precedes a colon for a driver's name. Such files go by their descriptor's name. */
static bool suits_mpi(const char *path) {
    return strlen(path) > 1 && strlen(path) <= 160 && !strchr(path, ':');
}

/* MPI_FILE_NULL's handler gets the errors of opening, and the new file inherits it. The program may have made
 * it fatal. */
static int open_with_errors_returned(const char *path, int mode, MPI_File *handle) {
    static pthread_mutex_t borrowed = PTHREAD_MUTEX_INITIALIZER;
    MPI_Errhandler programs;
    pthread_mutex_lock(&borrowed);
    MPI_File_get_errhandler(MPI_FILE_NULL, &programs);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    int code = MPI_File_open(MPI_COMM_SELF, path, mode, MPI_INFO_NULL, handle);
    MPI_File_set_errhandler(MPI_FILE_NULL, programs);
    pthread_mutex_unlock(&borrowed);
    MPI_Errhandler_free(&programs);
    return code;
}

file dlai_file_open(failure *f, const char *path, const char *name, bool writing) {
    file opened = {f, name, writing, .open = false};
    int descriptor = open(path, (writing ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
    if (descriptor < 0) {
        file_fail(&opened, strerror(errno));
        return opened;
    }
    char alias[ALIAS_BYTES];
    dlai_alias_of(descriptor, alias);
    any_file handle = {0};
    int code = open_with_errors_returned(suits_mpi(path) ? path : alias,
                                         writing ? MPI_MODE_WRONLY : MPI_MODE_RDONLY, &handle.native);
    close(descriptor);
    opened.open = succeeded(&opened, code);
    opened.handle.bits = handle.bits;
    return opened;
}

/* MPI reports a full disk as a success with fewer bytes or as an unknown error, and errno alone has the
 * cause. */
static bool move_bytes(file *f, int64_t offset, char *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes && file_is_usable(f); done += dlai_tuning.message_bytes) {
        int count = (int)min64(bytes - done, dlai_tuning.message_bytes);
        int moved = 0;
        MPI_Status status;
        errno = 0;
        int code = f->writing
                       ? MPI_File_write_at(native(f), offset + done, data + done, count, MPI_BYTE, &status)
                       : MPI_File_read_at(native(f), offset + done, data + done, count, MPI_BYTE, &status);
        int cause = errno;
        if (code != MPI_SUCCESS && (cause == ENOSPC || cause == EFBIG || cause == EDQUOT))
            file_fail(f, strerror(cause));
        else if (succeeded(f, code) &&
                 (MPI_Get_count(&status, MPI_BYTE, &moved) != MPI_SUCCESS || moved != count))
            file_fail(f, cause        ? strerror(cause)
                         : f->writing ? "the disk is full or the file too large"
                                      : "it ends early");
    }
    return file_is_usable(f);
}

bool dlai_file_read(file *f, int64_t offset, void *data, int64_t bytes) {
    return move_bytes(f, offset, data, bytes);
}

bool dlai_file_write(file *f, int64_t offset, const void *data, int64_t bytes) {
    return move_bytes(f, offset, (char *)data, bytes);
}

void dlai_file_close(file *f) {
    MPI_File closed = native(f);
    if (file_is_usable(f) && f->writing)
        succeeded(f, MPI_File_sync(closed));
    if (f->open)
        succeeded(f, MPI_File_close(&closed));
    f->open = false;
}
