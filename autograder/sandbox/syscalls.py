"""The seccomp allow-list. Every other system call fails with EPERM."""

import errno
import fcntl
import os
import tempfile
import termios

import pyseccomp as seccomp

MEMORY = "brk mmap munmap mremap mprotect madvise"
OPEN_FILES = "read readv pread64 write writev pwrite64 lseek close fstat getdents64 dup dup2 dup3"
LOOKING = "stat lstat newfstatat statx access faccessat faccessat2 readlink readlinkat getcwd"
WAITING = "futex poll ppoll select pselect6 nanosleep clock_nanosleep sched_yield restart_syscall"
OWN_SIGNALS = "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack setitimer getitimer alarm"
OWN_STATE = (
    "getpid gettid getuid geteuid getgid getegid getrusage times uname getrandom "
    "clock_gettime clock_getres gettimeofday time sched_getaffinity rseq set_robust_list "
    "exit exit_group"
)
# Landlock keeps these inside the scratch folder.
CHANGING_FILES = "unlink unlinkat rename renameat renameat2 ftruncate"
FCNTL = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC)
IOCTL = (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX)
CLONE_THREAD = 0x00010000
# CLONE_VM, FS, FILES, SIGHAND, THREAD, SYSVSEM, SETTLS, PARENT_SETTID, CHILD_CLEARTID, DETACHED
THREAD_FLAGS = 0x007D0F00
ALL_BITS = 2**64 - 1


def compiled_filter(may_write: bool) -> bytes:
    """The filter as BPF. It is built once, because building costs more than a fork."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    # As a tree, the filter takes the kernel half as long to install.
    rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def allow(name: str, *conditions: seccomp.Arg) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    always = [MEMORY, OPEN_FILES, LOOKING, WAITING, OWN_SIGNALS, OWN_STATE]
    for name in " ".join(always + [CHANGING_FILES] * may_write).split():
        # An older libseccomp does not know the newest calls.
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
            allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Landlock before version 3 lets O_TRUNC empty a file that is opened only for reading.
        allow(
            name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE | os.O_TRUNC | os.O_CREAT, 0)
        )
        for mode in (os.O_WRONLY, os.O_RDWR) if may_write else ():
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for name, commands in (("fcntl", FCNTL), ("ioctl", IOCTL)):
        for command in commands:
            allow(name, seccomp.Arg(1, seccomp.EQ, command))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    # Threads, but no processes. A filter cannot read clone3's flags, so libc is sent to clone.
    allow(
        "clone",
        seccomp.Arg(0, seccomp.MASKED_EQ, ALL_BITS ^ THREAD_FLAGS | CLONE_THREAD, CLONE_THREAD),
    )
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
