"""Runs inside the sandbox, beside the student's code. Nothing here is trusted."""

import contextlib
import functools
import io
import os
import random
import sys
import threading
import time

import msgspec

from autograder.sandbox import wire
from autograder.sandbox.child_environment import Sleeper
from autograder.sandbox.notebook_end import NotebookEnd
from autograder.sandbox.stand_in_proxies import StandIns
from classkit.calling import Outcome
from classkit.facts import facts_of
from classkit.plain import pack, too_large
from classkit.reading.workspace import Workspace
from classkit.repair.running import counting_steps, scope_with_candidate

# While the child waits for an outcome, the check may first ask something of it in turn.
decode = msgspec.msgpack.Decoder(list[wire.Request] | Outcome).decode


class Child:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._incoming = io.BufferedReader(io.FileIO(descriptor, closefd=False))
        self._one_at_a_time = threading.RLock()
        begin, *self._first = self._receive()  # type: ignore[misc]
        assert isinstance(begin, wire.Begin)
        Sleeper.allowed, self._max_bytes = begin.wall_seconds, begin.max_bytes
        self._workspace = Workspace(begin.names)
        self._link = NotebookEnd(sys.modules["__main__"], self._ask, begin.max_bytes)
        self._stand_ins = StandIns(self._workspace, self._link, self._exchange)
        self._banned: list[str] = []
        self._most_steps = 0

    def serve(self) -> None:
        self._send(wire.frame(wire.Reply(Outcome())))
        self._answer(self._first)
        self._await_outcome()

    def _read(self, size: int) -> bytes:
        data = self._incoming.read(size)
        return data if len(data) == size else os._exit(0)

    def _receive(self) -> list[wire.Request] | Outcome:
        message: list[wire.Request] | Outcome
        message = decode(self._read(*wire.HEADER.unpack(self._read(wire.HEADER.size))))
        return message

    def _send(self, frame: bytes) -> None:
        unsent = memoryview(frame)
        while unsent:
            unsent = unsent[os.write(self._descriptor, unsent) :]

    def _await_outcome(self) -> Outcome:
        while not isinstance(message := self._receive(), Outcome):
            self._answer(message)
        return message

    def _exchange(self, frame: bytes) -> Outcome:
        with self._one_at_a_time:
            self._send(frame)
            return self._await_outcome()

    def _ask(self, request: wire.Call) -> Outcome:
        return self._exchange(wire.frame(request))

    def _answer(self, requests: list[wire.Request]) -> None:
        for request in requests:
            Sleeper.slept = 0
            frame = wire.frame(self._reply(request))
            if len(frame) > self._max_bytes:
                frame = wire.frame(wire.Reply(Outcome(too_large("result"))))
            self._send(frame)

    def _reply(self, request: wire.Request) -> wire.Reply:
        workspace = self._workspace
        match request:
            case wire.Call(timed=True):
                started, outcome = time.thread_time(), self._call(request)
                outcome.seconds = time.thread_time() - started
                return wire.Reply(outcome)
            case wire.Call():
                return wire.Reply(self._call(request))
            case wire.Run(runnable):
                return wire.Reply(workspace.run(runnable))
            case wire.Finish():
                found = workspace.finish()
                self._stand_ins.renew()
                return wire.Reply(Outcome(pack((found, workspace.recovered))))
            case wire.Describe(name):
                return wire.Reply(Outcome(), facts_of(workspace.answers.get(name)))
            case wire.StandIn():
                self._stand_ins.use(request)
        return wire.Reply(Outcome())

    def _call(self, request: wire.Call) -> Outcome:
        workspace = self._workspace
        if request.begins:
            workspace.prepare_for(request.begins)
            self._banned = workspace.names.banned * (request.begins in workspace.names.watched)
        if request.operation == "redefine":
            return self._redefine(str(request.target), *request.arguments)
        serve = functools.partial(self._link.serve, request, self._banned)
        most = self._most_steps
        outcome = counting_steps(serve, workspace.scope, most) if most else serve()
        if outcome.error == "NameError":
            missing = "".join(outcome.message.split("'")[1:2])
            outcome.banned = outcome.banned or workspace.absent.get(missing, "")
        return outcome

    def _redefine(self, name: str, module: str, code: str, most_steps: int) -> Outcome:
        workspace, self._most_steps = self._workspace, most_steps
        answer = None
        with contextlib.suppress(Exception):
            answer = scope_with_candidate(code, workspace.scopes[module])[name]
        workspace.answers[name] = workspace.scope[name] = workspace.scopes[module][name] = answer
        return Outcome()


def serve(descriptor: int) -> None:
    random.seed(0)
    # Only now, since the fork server must import nothing that a student could have written.
    sys.path.append(os.getcwd())
    Child(descriptor).serve()
