#include "dispatch.h"

#include "../engine.h"
#include "../original.h"
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct link_map *front; /* this library, among the loaded ones */
static char engine_path[PATH_MAX + sizeof ENGINE_FILE];
static const engine *loaded;
static char obstacle[2 * PATH_MAX];

/* What ScaLAPACK calls while it checks or answers a call for the layer stays with ScaLAPACK. */
static _Thread_local bool answering;

static Dl_info library_of(const void *address) {
    Dl_info library = {0};
    dladdr(address, &library);
    return library;
}

/* RTLD_NEXT misses the libraries that were loaded with RTLD_LOCAL, as a Python module's are. */
static void *find_in_program(const char *symbol) {
    void *address = dlsym(RTLD_NEXT, symbol);
    for (const struct link_map *library = front->l_next; library && !address; library = library->l_next) {
        void *handle = dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD);
        if (!handle)
            continue;
        address = dlsym(handle, symbol);
        address =
            address && library_of(address).dli_fbase != library_of(engine_path).dli_fbase ? address : NULL;
        dlclose(handle);
    }
    return address;
}

/* The name of MPI's profiling interface tells the library itself from a tool in front of it. */
static void load_engine(void) {
    void *programs = dlsym(RTLD_DEFAULT, "PMPI_Init");
    programs = programs ? programs : find_in_program("PMPI_Init");
    if (!programs)
        return;
    void *handle = dlopen(engine_path, RTLD_NOW | RTLD_LOCAL);
    void *own = handle ? dlsym(handle, "PMPI_Init") : NULL;
    if (!own)
        snprintf(obstacle, sizeof obstacle, "%s", dlerror());
    else if (own != programs)
        snprintf(obstacle, sizeof obstacle, "the program's MPI is in %s, and dla's in %s",
                 library_of(programs).dli_fname, library_of(own).dli_fname);
    else
        loaded = dlsym(handle, "dla_scalapack_engine");
}

/* Later, some ranks might lack the memory to load the engine while the others wait for them in it. */
__attribute__((constructor)) static void load_early(void) {
    void *self = dlopen(library_of(engine_path).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!self || dlinfo(self, RTLD_DI_LINKMAP, &front) != 0)
        give_up("it cannot find itself among the loaded libraries", dlerror());
    char *slash = realpath(front->l_name, engine_path) ? strrchr(engine_path, '/') : NULL;
    memcpy(slash ? slash + 1 : engine_path, ENGINE_FILE, sizeof ENGINE_FILE);
    load_engine();
}

static void start_engine(void) {
    if (!loaded && !*obstacle)
        load_engine();
    if (loaded && !loaded->start(find_in_program))
        loaded = NULL;
    if (!loaded)
        fprintf(stderr, "dla-scalapack: every call is passed on, because %s\n",
                *obstacle ? obstacle : "the program has no shared MPI or BLACS library");
}

void dispatch(routine *called, void *arguments, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!called->original)
        called->original = find_in_program(called->symbol);
    if (!called->original)
        give_up("no shared ScaLAPACK library comes after libdla_scalapack, to supply", called->symbol);
    pthread_once(&once, start_engine);
    if (answering || !loaded) {
        call_fortran(called->original, arguments, size);
        return;
    }
    answering = true;
    loaded->answer(called, arguments, size);
    answering = false;
}
