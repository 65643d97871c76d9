"""The `gainwood` command. Each subcommand is a module, registered in `app`."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

from gainwood.runtime.frames import with_room_for_frames

BAD_INPUT = 2
# What a shell reports for a program that SIGINT or SIGPIPE ended.
INTERRUPTED, PIPE_CLOSED = 130, 141


@with_room_for_frames
def main() -> None:
    """Run the command line and exit."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The caller closed it, as with >&-.
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream, errors in ((sys.stdout, "replace"), (sys.stderr, "backslashreplace")):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors=errors)  # whatever the locale
    # Importing numba and polars makes a million objects and no garbage; looking for it costs more
    # time than fitting a small table.
    gc.set_threshold(1_000_000)
    # NumPy's BLAS gets too little work for the threads that it would start and keep spinning.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unloading those libraries takes as long as a small fit. Handlers run last in, first out, so
    # this one ends the process once those of Dask and of temporary files have run.
    status: list[int] = []
    atexit.register(lambda: status and os._exit(status[0]))
    status.append(run(sys.argv[1:]))
    sys.exit(status[0])


def run(arguments: Sequence[str]) -> int:
    """Run one command and give its exit status, turning expected failures into one message."""
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED


def _run(arguments: Sequence[str]) -> int:
    from gainwood.cli.app import app_for
    from gainwood.cli.terminal import ClosedPipeError, flush, note
    from gainwood.errors import InputError

    try:
        try:
            app_for(arguments)(list(arguments), prog_name="gainwood")
        finally:
            flush()
    except SystemExit as end:  # how typer always ends
        return end.code if isinstance(end.code, int) else 0
    except ClosedPipeError:
        # Python flushes standard output once more at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except InputError as error:
        note(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        note(f"Error: {place}{error.strerror or error}")
    except MemoryError:
        note("Error: out of memory. Use fewer rows, or leave columns out with --ignore.")
    else:
        return 0
    return BAD_INPUT
