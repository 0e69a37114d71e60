"""The trusted side of one sandboxed process: send it work, and hold it to its limits."""

import contextlib
import os
import signal
import socket
import struct
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import msgspec

from autograder.course.settings import STEPS_IN_ALL, Limits
from autograder.sandbox import wire
from autograder.sandbox.scratch import keep_within
from classkit.calling import Outcome

# The process is looked at this often. Nothing is measured in between, so quick work costs nothing.
TICK_SECONDS = 0.02
TICK = struct.pack("ll", 0, int(TICK_SECONDS * 1e6))
# What it costs the child to ask something of the worker, and read the answer.
TRIP_SECONDS = 50e-6
MAX_THREADS = 64
# Of a check's calls inside the child's calls inside the check's.
MAX_NESTING = 30
decode = msgspec.msgpack.Decoder(wire.Reply | wire.Call).decode
GARBLED = (msgspec.DecodeError, UnicodeError, RecursionError)


class SandboxFault(Exception):
    """The sandbox failed through no fault of the student's code."""


class Stopped(Exception):
    """The process was cut short: "time", "memory" or "crash"."""


@dataclass
class Allowance:
    """The limits on each step of one piece of work."""

    limits: Limits
    # How many times the limit on a step all the steps may take together.
    steps: int = STEPS_IN_ALL
    spent: float = 0.0
    # How many steps have run out of time.
    timeouts: int = 0
    # After this many, later steps get a tenth of the time.
    full_time_timeouts: int = 1

    @property
    def time_factor(self) -> float:
        if self.spent >= self.steps * self.limits.cpu_seconds:
            return 0.0
        return 1.0 if self.timeouts < self.full_time_timeouts else 0.1


# Does what the child asks in the middle of a step, within the CPU seconds that are left.
Responder = Callable[[wire.Call, float], Outcome]


class Process:
    def __init__(
        self, pid: int, channel: socket.socket, scratch: str, limits: Limits, max_bytes: int
    ) -> None:
        self.pid, self.alive, self.scratch = pid, True, scratch
        self._channel, self._limits, self._max_bytes = channel, limits, max_bytes
        # Python's own timeouts would double the system calls.
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            channel.setsockopt(socket.SOL_SOCKET, option, TICK)
        self._received = bytearray()
        self._nesting = 0
        self._used = self._cpu = self._cpu_allowed = 0.0
        self._allowance = Allowance(limits)
        self._next_look = time.monotonic() + TICK_SECONDS
        self._start_step(self._allowance)

    def close(self) -> None:
        if self.alive:
            self.alive = False
            # The server reaps only when told to, so the number is still this child's.
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)
            self._channel.close()

    def run(
        self,
        requests: Sequence[wire.Request],
        allowance: Allowance,
        respond: Responder | None = None,
    ) -> Iterator[wire.Reply]:
        """A reply to each request. One that reaches a limit ends the process, and is the last."""
        unread = len(requests)
        try:
            self._start_step(allowance)
            self._send(wire.frame(requests))
            for _ in requests:
                reply = self._reply(respond)
                unread -= 1
                self._start_step(allowance)
                if reply.outcome.limit:
                    raise Stopped("memory" if reply.outcome.limit == "memory" else "time")
                yield reply
        except Stopped as stopped:
            self.close()
            allowance.timeouts += str(stopped) == "time"
            yield wire.Reply(Outcome(limit=str(stopped)))
        finally:
            # After an interruption, the next request would get this one's reply.
            if unread:
                self.close()

    def _reply(self, respond: Responder | None) -> wire.Reply:
        while True:
            try:
                message: wire.Reply | wire.Call = decode(self._receive())
            except GARBLED:
                raise Stopped("crash") from None
            if isinstance(message, wire.Reply):
                return message
            if respond is None or self._nesting >= MAX_NESTING:
                raise Stopped("crash")
            outcome = self._respond_with(respond, message)
            if outcome.limit or not self.alive:
                raise Stopped(outcome.limit or "crash")
            self._charge(outcome.seconds)
            # The trip out and back is our cost, so the caller gets that time again, up to a point.
            most = 4 * self._limits.cpu_seconds * self._allowance.time_factor
            self._cpu_allowed = min(self._cpu_allowed + TRIP_SECONDS, most)
            self._send(wire.frame(outcome))
            self._watch(waited=False)

    def _respond_with(self, respond: Responder, request: wire.Call) -> Outcome:
        """`respond` may run steps of its own in this process, and they start no new count."""
        self._nesting += 1
        try:
            return respond(request, self._cpu_allowed - self._cpu)
        finally:
            self._nesting -= 1

    def _send(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            try:
                unsent = unsent[self._channel.send(unsent) :]
            except BlockingIOError:
                self._watch(waited=True)
            except OSError:
                raise Stopped("crash") from None

    def _receive(self) -> bytearray:
        received, header = self._received, wire.HEADER.size
        while True:
            if len(received) >= header:
                end = header + wire.HEADER.unpack_from(received)[0]
                if end > header + self._max_bytes:
                    raise Stopped("memory")
                if len(received) >= end:
                    body = received[header:end]
                    del received[:end]
                    return body
            started = time.monotonic()
            try:
                chunk = self._channel.recv(2**16)
            except BlockingIOError:
                self._watch(waited=True)
                continue
            except OSError:
                chunk = b""
            if not chunk:
                raise Stopped("crash")
            received += chunk
            self._receiving_seconds += time.monotonic() - started
            self._watch(waited=False)

    def _start_step(self, allowance: Allowance) -> None:
        if self._nesting:
            return
        self._cpu_allowed = allowance.limits.cpu_seconds * allowance.time_factor
        self._idle_allowed = allowance.limits.wall_seconds * allowance.time_factor
        self._allowance, self._has_looked = allowance, False
        self._cpu = self._idle = self._receiving_seconds = 0.0

    def _charge(self, seconds: float) -> None:
        self._cpu += seconds
        self._allowance.spent += seconds

    def _watch(self, waited: bool) -> None:
        """Time spent queueing for a core counts for nothing, so load cannot change a score."""
        if not waited and time.monotonic() < self._next_look:
            return
        import psutil

        self._next_look = time.monotonic() + TICK_SECONDS
        try:
            process = psutil.Process(self.pid)
            with process.oneshot():
                used = sum(process.cpu_times()[:2])
                asleep = process.status() not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
                threads = process.num_threads()
        except psutil.Error:
            raise Stopped("crash") from None
        spent, self._used = used - self._used, used
        self._charge(spent)
        # What was used before a step's first look may belong to earlier steps.
        if not self._has_looked:
            self._cpu, self._has_looked = self._cpu - spent, True
        if asleep and waited:
            self._idle += TICK_SECONDS
            self._allowance.spent += TICK_SECONDS
        # A reply that comes a byte at a time never lets the child look idle.
        is_trickling = self._receiving_seconds > 10 * self._limits.wall_seconds
        if is_trickling or self._idle > self._idle_allowed or self._cpu >= self._cpu_allowed:
            raise Stopped("time")
        if threads > MAX_THREADS:
            raise Stopped("memory")
        keep_within(self.scratch, self._limits.scratch_mb)
