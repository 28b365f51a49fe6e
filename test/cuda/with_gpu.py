"""Runs a command with a GPU: the machine's own if it has one, and otherwise the stand-in."""

import argparse
import ctypes
import os


def has_gpu() -> bool:
    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stand_in", help="the folder of the stand-in's libraries")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    if not has_gpu():
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, [args.stand_in, os.getenv("LD_LIBRARY_PATH")]))
    os.execvp(args.command[0], args.command)


if __name__ == "__main__":
    main()
