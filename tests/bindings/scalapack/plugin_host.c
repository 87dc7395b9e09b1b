/* Usage: plugin_host LIBRARY ARGUMENT...
 * Loads a program that was built as a library in the way that Python loads a module, and runs it. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    void *address = library ? dlsym(library, "main") : NULL;
    if (!address) {
        fprintf(stderr, "%s\n", argc > 1 ? dlerror() : "no library is named");
        return 1;
    }
    int (*run)(int, char **);
    memcpy(&run, &address, sizeof run);
    return run(argc - 1, argv + 1);
}
