"""Confine a process on Linux. All that can be prepared is prepared once, before the forks."""

import ctypes
import os
import resource
import signal
import struct
from pathlib import Path

import landlockpy
from landlockpy import AccessFS, Scope

from autograder.sandbox.readable import readable_paths
from autograder.sandbox.syscalls import compiled_filter
from autograder.sandbox.wire import Fork, Setup

NOBODY = 65534
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
SECCOMP_MODE_FILTER = 2
CAPABILITY_VERSION_3 = 0x20080522
CAP_DAC_READ_SEARCH = 1 << 2
MAX_OPEN_FILES = 32
LANDLOCK_RESTRICT_SELF = 446

READ = AccessFS.READ_FILE | AccessFS.READ_DIR
WRITE = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
# Files only: with no folders or links in it, the scratch folder is easy to measure and to empty.
SCRATCH = READ | WRITE | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE

# Of every jail that this server has made.
ALL_RULES: list[landlockpy.Ruleset] = []

# A child copies each page that it touches, so it calls these bare, and they are looked up now.
libc = ctypes.CDLL(None, use_errno=True)
libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
libc.syscall.argtypes = [ctypes.c_ulong] * 3
libc.capset.argtypes = [ctypes.c_ulong] * 2


def _checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _prctl(option: int, first: int, second: int = 0) -> None:
    _checked(libc.prctl(option, first, second, 0, 0))


def limit(request: Fork) -> None:
    """Bound a child, confined or not, and tie its life to the fork server's."""
    statm = os.open(b"/proc/self/statm", os.O_RDONLY)
    in_use = int(os.read(statm, 32).split()[0]) * resource.getpagesize()
    os.close(statm)
    for kind, most in (
        (resource.RLIMIT_AS, in_use + request.memory_mb * 2**20),
        (resource.RLIMIT_FSIZE, request.scratch_mb * 2**20),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        allowed = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (allowed, allowed))
    _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


class Jail:
    def __init__(self, setup: Setup, scratch: Path, given: list[Path]) -> None:
        self._rules = None
        if landlockpy.supported():
            self._rules = landlockpy.Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
            for path in {*readable_paths(map(Path, setup.private)), *filter(Path.exists, given)}:
                self._rules.allow_path(path, READ if path.is_dir() else AccessFS.READ_FILE)
            ALL_RULES.append(self._rules)
            self._rules.allow_path(os.devnull, WRITE)
            self._rules.allow_path(scratch, SCRATCH)
        elif os.geteuid() != 0:
            raise OSError("this kernel has no Landlock, and only root can do without it")
        self.method = "landlock" if self._rules else "user"
        # Without Landlock, nothing would keep writes out of /tmp, so there are none at all.
        bpf = compiled_filter(may_write=self._rules is not None)
        self._bpf = ctypes.create_string_buffer(bpf)
        program = struct.pack("HP", len(bpf) // 8, ctypes.addressof(self._bpf))
        self._program = ctypes.create_string_buffer(program)
        # Root may need to pass through another user's home to reach the libraries.
        kept = CAP_DAC_READ_SEARCH if _capabilities() & CAP_DAC_READ_SEARCH else 0
        self._header = ctypes.create_string_buffer(struct.pack("Ii", CAPABILITY_VERSION_3, 0))
        self._kept = ctypes.create_string_buffer(struct.pack("6I", kept, kept, 0, 0, 0, 0))

    def enter(self, request: Fork) -> None:
        limit(request)
        _prctl(PR_SET_NO_NEW_PRIVS, 1)
        if self._rules:
            _checked(libc.syscall(LANDLOCK_RESTRICT_SELF, self._rules.fileno(), 0))
            # The rules for other assignments' files are open here too.
            for rules in ALL_RULES:
                rules.close()
            _checked(libc.capset(ctypes.addressof(self._header), ctypes.addressof(self._kept)))
        else:
            os.setgroups([])
            os.setresgid(NOBODY, NOBODY, NOBODY)
            os.setresuid(NOBODY, NOBODY, NOBODY)
            # A change of user clears this.
            _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        # No core dump reaches a crash reporter, and no other child can read this one's memory.
        _prctl(PR_SET_DUMPABLE, 0)
        _prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(self._program))


def _capabilities() -> int:
    return int(Path("/proc/self/status").read_text().partition("CapPrm:")[2].split()[0], 16)
