"""Usage: generate.py INCLUDE-FOLDER BYTES-IN-MPI_COMM OUTPUT

Makes cffi's description of the whole C interface from the headers.
"""

import re
import sys
from pathlib import Path

import cffi

# libffi cannot pass C's complex numbers, but the platforms' calling conventions treat
# this struct alike.
PRELUDE = """
typedef struct {{ double real, imag; }} dla_scalar;
typedef uint{bits}_t MPI_Comm;
"""


def declarations(folder: Path, name: str, seen: set[str]) -> str:
    """A header's C after that of the headers that it includes, with no directives but
    the integer constants."""
    if name in seen:
        return ""
    seen.add(name)
    text = re.sub(r"/\*.*?\*/", "", (folder / name).read_text("utf-8"), flags=re.S)
    included = re.findall(r"#include <(dla/.*)>", text)
    constants = re.findall(r"#define (DLA_\w+) \(?(-?\d+)\)?\n", text)
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", text, flags=re.S)
    return "\n".join(
        [declarations(folder, other, seen) for other in included]
        + [f"#define {constant} {value}" for constant, value in constants]
        + [re.sub(r"^#.*|\bDLA_API\b|__attribute__\(\(\w+\)\)", "", text, flags=re.M)]
    )


def main(folder: str, comm_bytes: str, output: str) -> None:
    ffi = cffi.FFI()
    ffi.cdef(PRELUDE.format(bits=8 * int(comm_bytes)))
    ffi.cdef(declarations(Path(folder), "dla/mpi.h", set()))
    ffi.set_source("dla._header", None)
    ffi.emit_python_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
