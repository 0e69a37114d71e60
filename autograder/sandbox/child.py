"""Runs inside the sandbox, beside the student's code. Nothing here is trusted."""

import builtins
import os
import random
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from autograder.sandbox import wire
from autograder.sandbox.stand_in import StandIns
from classkit.calling import Outcome, WaitedTooLong
from classkit.facts import facts_of
from classkit.plain import pack
from classkit.reading.workspace import Workspace

decode_batch = msgspec.msgpack.Decoder(list[wire.Request]).decode
decode_outcome = msgspec.msgpack.Decoder(Outcome).decode


class Sleeper:
    """Counts a sleep against the limit without spending the time."""

    allowed = slept = 0.0

    @classmethod
    def sleep(cls, seconds: float) -> None:
        cls.slept += seconds
        if cls.slept > cls.allowed:
            raise WaitedTooLong


def prepare(setup: wire.Setup, scratch: Path) -> None:
    """Set up, once in the server, the world that every child starts from."""
    os.chdir(scratch)
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        os.environ.pop(name, None)
    os.environ["TMPDIR"] = str(scratch)
    sys.modules["tempfile"].tempdir = str(scratch)  # type: ignore[attr-defined]
    sys.argv = ["notebook"]
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    os.close(nowhere)
    warnings.simplefilter("ignore")
    real_print = print

    def quiet_print(*values: Any, **options: Any) -> None:
        # Nobody reads the output, so it is not even formatted.
        if (options.get("file") or sys.stdout) not in (sys.__stdout__, sys.__stderr__):
            real_print(*values, **options)

    builtins.print = quiet_print
    Sleeper.allowed, time.sleep = setup.wall_seconds, Sleeper.sleep  # type: ignore[assignment]
    # BLAS sets up its buffers on first use.
    np.linalg.inv(np.eye(3) @ np.eye(3))


class Channel:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            data += os.read(self._descriptor, size - len(data)) or os._exit(0)
        return data

    def receive(self) -> bytes:
        return self._read(*wire.HEADER.unpack(self._read(wire.HEADER.size)))

    def send(self, frame: bytes) -> None:
        while frame:
            frame = frame[os.write(self._descriptor, frame) :]

    def ask(self, frame: bytes) -> Outcome:
        self.send(frame)
        return decode_outcome(self.receive())


def serve(descriptor: int) -> None:
    # Work that draws random numbers still gets the same score every time.
    random.seed(0)
    np.random.seed(0)
    np.random.bit_generator.randbits = random.getrandbits  # type: ignore[attr-defined]
    channel = Channel(descriptor)
    begin, *requests = decode_batch(channel.receive())
    assert isinstance(begin, wire.Begin)
    workspace = Workspace(begin.functions, begin.derivations, begin.banned)
    stand_ins = StandIns(workspace, channel.ask)
    channel.send(wire.frame(wire.Reply(Outcome())))
    while True:
        for request in requests:
            Sleeper.slept = 0
            channel.send(wire.frame(_reply(request, workspace, stand_ins)))
        requests = decode_batch(channel.receive())


def _reply(request: wire.Request, workspace: Workspace, stand_ins: StandIns) -> wire.Reply:
    match request:
        case wire.Call(name, arguments, explain):
            return wire.Reply(workspace.call(name, arguments, explain))
        case wire.Run(code, text, line, binds):
            return wire.Reply(workspace.run(code, text, line, binds))
        case wire.Finish():
            return wire.Reply(Outcome(pack(workspace.finish())))
        case wire.Describe(name):
            return wire.Reply(Outcome(), facts_of(workspace.answers.get(name)))
        case wire.StandIn(arities):
            stand_ins.use(arities)
    return wire.Reply(Outcome())
