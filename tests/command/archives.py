"""Archives as other programs write and read them."""

import h5py
import numpy as np
import scipy.io

ARCHIVES = ["d.npz", "packed.npz", "d.mat", "packed.mat", "v73.mat", "d.h5"]
CLASSES = {"float32": "single", "float64": "double", "bool": "logical"}


def save_version_73(name, arrays):
    """It is HDF5 behind a header, with each array transposed and given its class."""
    with h5py.File(name, "w", userblock_size=512) as file:
        for key, array in arrays.items():
            part = array.real.dtype
            stored = np.ascontiguousarray(array.T)
            if array.dtype.kind == "c":
                stored = stored.view([("real", part), ("imag", part)])
            file[key] = stored.astype("u1") if part.kind == "b" else stored
            label = CLASSES.get(part.name, part.name)
            file[key].attrs["MATLAB_class"] = np.bytes_(label)
    with open(name, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(116) + bytes(8) + b"\0\2IM")


def save(name, arrays):
    packed = name.startswith("packed")
    if name.endswith(".npz"):
        (np.savez_compressed if packed else np.savez)(name, **arrays)
    elif name == "v73.mat":
        save_version_73(name, arrays)
    elif name.endswith(".mat"):
        scipy.io.savemat(name, arrays, do_compression=packed)
    else:
        with h5py.File(name, "w") as file:
            file.update(arrays)


def load(name, key):
    if name.endswith(".npz"):
        return np.load(name)[key]
    if name.endswith(".mat") and name != "v73.mat":
        return scipy.io.loadmat(name)[key]
    with h5py.File(name, "r") as file:
        array = file[key][()]
    if array.dtype.names:
        array = array["real"] + 1j * array["imag"]
    return array.T if name == "v73.mat" else array
