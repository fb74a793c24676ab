"""Runs each argument as a testgen command, in a Python that has only what Windows gives.

Prints each command's exit status and output as JSON.
"""

import builtins
import contextlib
import importlib
import io
import json
import os
import pkgutil
import select
import signal
import sys

# These choose their ways as they are imported, and must still work on this system.
for name in ("click", "multiprocessing.connection", "numpy.random", "subprocess", "urllib.request"):
    importlib.import_module(name)

ABSENT_MODULES = "fcntl grp pty pwd resource termios tty tflite_micro tensorflow"
ABSENT = {
    os: "fork forkpty register_at_fork posix_spawn killpg setsid setpgid getpgid getuid geteuid "
    "mkfifo uname sysconf nice wait wait4 sched_getaffinity fchmod chown get_blocking set_blocking "
    "O_NONBLOCK O_DIRECTORY O_NOFOLLOW O_CLOEXEC WNOHANG",
    signal: "SIGHUP SIGKILL SIGSTOP SIGCONT SIGPIPE SIGALRM SIGCHLD SIGQUIT SIGUSR1 SIGBUS alarm "
    "setitimer pthread_sigmask",
    select: "poll epoll",
}
real_open = io.open


def open_as_windows_does(
    file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, *more, **named
):
    if "b" not in mode:
        encoding = "cp1252" if encoding in (None, "locale") else encoding
        newline = "\r\n" if newline is None and "r" not in mode else newline
    return real_open(file, mode, buffering, encoding, errors, newline, *more, **named)


def outcome(line):
    from testgen.cli import main
    from testgen.run.signals import ending_in_good_order

    output = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        try:
            with ending_in_good_order():
                main(line.split(), prog_name="testgen")
        except SystemExit as ending:
            return ending.code, output.buffer.getvalue().decode("cp1252")


sys.modules.update(dict.fromkeys(ABSENT_MODULES.split()))
for module, names in ABSENT.items():
    for name in names.split():
        vars(module).pop(name, None)
sys.platform = "win32"
io.open = builtins.open = open_as_windows_does

# Whichever command comes to import one of these, the import itself must work.
for package in ("analysis", "api", "cli", "run", "search", "sources", "suite"):
    for each in pkgutil.iter_modules(importlib.import_module(f"testgen.{package}").__path__):
        importlib.import_module(f"testgen.{package}.{each.name}")

print(json.dumps({line: outcome(line) for line in sys.argv[1:]}))
