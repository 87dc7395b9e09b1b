# The build makes _header.py from include/dla, by generate.py.
from typing import Any

ffi: Any
