"""Have the kernel confine this process, as far as this machine allows."""

import contextlib
import errno
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Where zoneinfo, and pandas through it, looks: on most systems, and under conda.
TIME_ZONES = "/usr/share/zoneinfo", f"{sys.base_prefix}/share/zoneinfo"
_MB = 2**20
# What Python needs to compute, import, use threads and use its own folder. Every
# other call fails, so even root cannot fork, signal, open a socket or change a mode.
_SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 close close_range lseek dup
    dup2 dup3 pipe pipe2 stat lstat fstat newfstatat statx access faccessat faccessat2
    getdents64 getcwd chdir fchdir readlink readlinkat mkdir mkdirat rmdir unlink
    unlinkat rename renameat renameat2 ftruncate fsync fdatasync umask flock sendfile
    copy_file_range statfs fstatfs msync recvfrom getsockname alarm setitimer getitimer
    mmap munmap mremap mprotect brk
    futex set_robust_list rseq sched_yield sched_getaffinity membarrier exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid getppid gettid getuid geteuid getgid getegid getrandom getrusage getrlimit
    uname sysinfo
"""
_CLONE_THREAD = 0x10000
# F_SETFL could spoil the log for the next child, and F_SETOWN signal the grader.
_F_GETFL, _F_DUPFD_CLOEXEC = 3, 1030
_F_LOCKS = 5, 6, 7  # sqlite3 locks its files
_AF_UNIX, _SOCK_STREAM, _SOCK_TYPE = 1, 1, 0xF
_MADV_HWPOISON = 100
_TCGETS, _TIOCGWINSZ, _FIONBIO = 0x5401, 0x5413, 0x5421
_FIONCLEX, _FIOCLEX = 0x5450, 0x5451


class Confinement:
    """Prepared once, since that is the slow half, and applied in each child."""

    def __init__(self, limits: dict[str, float], packages: list[str]) -> None:
        self._limits = limits
        self._files = self._calls = None
        if sys.platform == "linux":
            # A missing binding, library or kernel feature shows in the self-test.
            with contextlib.suppress(ImportError, OSError):
                self._files = _file_rules(packages)
            with contextlib.suppress(ImportError, OSError, RuntimeError):
                self._calls = _call_filter()

    def apply(self) -> list[str]:
        """Confine this process for good, and name the means that took effect."""
        self.limit_memory(self._limits)
        _set_limit("RLIMIT_FSIZE", self._limits["disk_mb"] * _MB)
        _set_limit("RLIMIT_CPU", self.lifetime(self._limits))
        _set_limit("RLIMIT_NOFILE", 64)
        applied: list[str] = []
        if user := int(os.environ.get("CARDLAB_SANDBOX_UID", 0)):
            _become(user)
            applied.append("a separate user")
        if self._files:
            with contextlib.suppress(OSError), self._files:
                self._files.restrict()
                applied.append("Landlock")
        if self._calls:
            with contextlib.suppress(OSError):
                self._calls.load()
                applied.append("seccomp")
        return applied

    @staticmethod
    def limit_memory(limits: dict[str, float]) -> None:
        _set_limit("RLIMIT_CORE", 0)
        if sys.platform == "linux":  # macOS refuses it; the grader polls there
            _set_limit("RLIMIT_AS", limits["memory_mb"] * _MB)

    @staticmethod
    def lifetime(limits: dict[str, float]) -> float:
        """The CPU seconds after which a child ends even if the grader is gone."""
        return 60 + 100 * limits["cpu_seconds"] + limits["suite_seconds"]


def _set_limit(name: str, value: float) -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError, OSError):  # it is lower already
            resource.setrlimit(getattr(resource, name), (int(value), int(value)))


def _become(user: int) -> None:
    """Give up root, where Landlock may be missing. If this fails, nothing runs."""
    if sys.platform != "win32":
        for path in (Path(), *Path().rglob("*")):
            os.chown(path, user, user)
        for folder in Path.cwd().parents[:2]:  # the sandbox's and the worker's
            if folder.name.startswith("cardlab-"):
                folder.chmod(0o711)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)


def _file_rules(packages: list[str]) -> Any:
    from landlockpy import AccessFS, Ruleset

    rules = Ruleset()
    read = AccessFS.READ_FILE | AccessFS.READ_DIR
    mapped = os.fsdecode(Path("/proc/self/maps").read_bytes())
    folders = set(map(Path, re.findall(r" (/.*)/[^/\n]+\.so[.\d]*$", mapped, re.M)))
    standard = Path(os.__file__).parent
    for folder in {standard, *folders}:
        if not any(part.endswith("-packages") for part in folder.parts):
            for path in _without_packages(folder):
                # The importer lists the standard library's own folder.
                rules.allow_path(path, read if path.is_dir() else AccessFS.READ_FILE)
    for path in filter(Path.exists, map(Path, [*packages, *TIME_ZONES])):
        rules.allow_path(path, read if path.is_dir() else AccessFS.READ_FILE)
    rules.allow_path(standard, AccessFS.READ_DIR)
    rules.allow_path(
        os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    )
    write = (
        AccessFS.WRITE_FILE | AccessFS.TRUNCATE | AccessFS.MAKE_REG | AccessFS.MAKE_DIR
    )
    move = AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR | AccessFS.REFER
    rules.allow_path(Path.cwd(), read | write | move)
    return rules


def _without_packages(folder: Path) -> Iterator[Path]:
    """Cover a folder, except for installed packages: one of them holds solutions."""
    children = list(folder.iterdir())
    safe = [
        child
        for child in children
        if not child.name.endswith("-packages") and not child.name.startswith("python")
    ]
    yield from [folder] if safe == children else filter(Path.exists, safe)


def _call_filter() -> Any:
    import pyseccomp as seccomp

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *condition: int) -> None:
        arguments = [seccomp.Arg(*condition)] if condition else []
        with contextlib.suppress(OSError):  # this architecture has no such call
            calls.add_rule(seccomp.ALLOW, name, *arguments)

    for name in _SYSTEM_CALLS.split():
        allow(name)
    # Before Linux 6.2, Landlock lets a file be emptied by opening it to read.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, flags, seccomp.MASKED_EQ, os.O_TRUNC, 0)
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, flags, seccomp.MASKED_EQ, os.O_WRONLY | os.O_RDWR, mode)
    allow("madvise", 2, seccomp.LT, _MADV_HWPOISON)
    allow("clone", 0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD)
    allow("prlimit64", 2, seccomp.EQ, 0)  # reading a limit, not setting one
    allow("fcntl", 1, seccomp.LE, _F_GETFL)
    for command in (_F_DUPFD_CLOEXEC, *_F_LOCKS):
        allow("fcntl", 1, seccomp.EQ, command)
    # asyncio wakes itself through a pair of sockets. A stream reaches only its twin.
    calls.add_rule(
        seccomp.ALLOW,
        "socketpair",
        seccomp.Arg(0, seccomp.EQ, _AF_UNIX),
        seccomp.Arg(1, seccomp.MASKED_EQ, _SOCK_TYPE, _SOCK_STREAM),
    )
    allow("sendto", 4, seccomp.EQ, 0)  # with no address
    for name in ("listxattr", "llistxattr"):  # shutil.copy2 forgives only this error
        calls.add_rule(seccomp.ERRNO(errno.ENOTSUP), name)
    for request in (_TCGETS, _TIOCGWINSZ, _FIONBIO, _FIONCLEX, _FIOCLEX):
        allow("ioctl", 1, seccomp.EQ, request)
    # A filter cannot see clone3's flags. On ENOSYS the C library falls back to clone.
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    return calls
