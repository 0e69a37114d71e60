"""Runs inside the sandbox, beside the student's code. Nothing here is trusted."""

import os
import random

import msgspec

from autograder.sandbox import wire
from autograder.sandbox.stand_in import StandIns
from autograder.sandbox.world import Sleeper
from classkit.calling import Outcome
from classkit.facts import facts_of
from classkit.plain import pack
from classkit.reading.workspace import Workspace

decode_batch = msgspec.msgpack.Decoder(list[wire.Request]).decode
decode_outcome = msgspec.msgpack.Decoder(Outcome).decode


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
    # Python reseeds this one at each fork.
    random.seed(0)
    channel = Channel(descriptor)
    begin, *requests = decode_batch(channel.receive())
    assert isinstance(begin, wire.Begin)
    workspace = Workspace(begin.names)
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
