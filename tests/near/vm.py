"""The shipped wasm, run by wasmtime with NEAR's host functions written here. It meters no gas."""

import atexit
import hashlib
import json
import os
import subprocess
from dataclasses import dataclass, field
from functools import cache, partial

import wasmtime

from chain.near.contract import WASM

RECORD_BYTES = 40
MAX_LOG_BYTES = 16_384
NEAR_VM = os.environ.get("NEAR_VM")
ENGINE = wasmtime.Engine()


class Panic(Exception):
    pass


@dataclass
class Call:
    """`caller` is None for a view. `results` says whether each awaited promise succeeded."""

    contract: str
    caller: str | None
    method: str
    arguments: bytes
    height: int
    deposit: int = 0
    gas: int = 300 * 10**12
    results: tuple = ()


@dataclass
class Promise:
    receiver: str
    after: int | None = None
    actions: list = field(default_factory=list)


@dataclass
class Result:
    value: bytes = b""
    failure: str = ""
    logs: list = field(default_factory=list)
    promises: list = field(default_factory=list)
    gas: int = 0
    fees: int = 0
    records_written: int = 0
    protocol: int = 0


class Host:
    """One call's view of the world. Its methods are named and laid out as in near-vm-runner."""

    def __init__(self, call, storage):
        self.call, self.storage, self.result, self.registers = call, storage, Result(), {}

    def read(self, length, pointer):
        return bytes(self.memory.read(self.store, pointer, pointer + length))

    def put(self, register, value):
        if value is not None:
            self.registers[register] = value
        return int(value is not None)

    def only_in_transactions(self):
        if self.call.caller is None:
            raise Panic("ProhibitedInView")

    def read_register(self, register, pointer):
        if self.registers[register]:
            self.memory.write(self.store, self.registers[register], pointer)

    def register_len(self, register):
        return len(self.registers[register]) if register in self.registers else -1

    def input(self, register):
        self.put(register, self.call.arguments)

    def current_account_id(self, register):
        self.put(register, self.call.contract.encode())

    def predecessor_account_id(self, register):
        self.only_in_transactions()
        self.put(register, self.call.caller.encode())

    def block_index(self):
        return self.call.height

    def attached_deposit(self, pointer):
        self.memory.write(self.store, self.call.deposit.to_bytes(16, "little"), pointer)

    def sha256(self, length, pointer, register):
        self.put(register, hashlib.sha256(self.read(length, pointer)).digest())

    def value_return(self, length, pointer):
        self.result.value = self.read(length, pointer)

    def log_utf8(self, length, pointer):
        self.result.logs.append(self.read(length, pointer).decode())
        if sum(map(len, self.result.logs)) > MAX_LOG_BYTES:
            raise Panic("TotalLogLengthExceeded")

    def panic_utf8(self, length, pointer):
        raise Panic(f"Smart contract panicked: {self.read(length, pointer).decode()}")

    def storage_has_key(self, length, pointer):
        return int(self.read(length, pointer) in self.storage)

    def storage_read(self, length, pointer, register):
        return self.put(register, self.storage.get(self.read(length, pointer)))

    def storage_write(self, length, pointer, value_length, value_pointer, register):
        self.only_in_transactions()
        existed = self.storage_read(length, pointer, register)
        self.storage[self.read(length, pointer)] = self.read(value_length, value_pointer)
        return existed

    def storage_remove(self, length, pointer, register):
        self.only_in_transactions()
        return self.put(register, self.storage.pop(self.read(length, pointer), None))

    def promise_batch_create(self, length, pointer):
        return self.promise_batch_then(None, length, pointer)

    def promise_batch_then(self, after, length, pointer):
        self.only_in_transactions()
        self.result.promises.append(Promise(self.read(length, pointer).decode(), after))
        return len(self.result.promises) - 1

    def promise_batch_action_transfer(self, promise, amount):
        deposit = int.from_bytes(self.read(16, amount), "little")
        self.result.promises[promise].actions.append(("Transfer", {"deposit": deposit}))

    def promise_batch_action_function_call(self, promise, length, method, size, arguments, amount, gas):
        deposit = int.from_bytes(self.read(16, amount), "little")
        call = {"method_name": self.read(length, method).decode(), "args": self.read(size, arguments)}
        self.result.promises[promise].actions.append(("FunctionCall", call | {"gas": gas, "deposit": deposit}))

    def promise_results_count(self):
        return len(self.call.results)

    def promise_result(self, index, register):
        return self.put(register, b"") if self.call.results[index] else 2


class Program:
    """For one thread at a time."""

    def __init__(self, code):
        self._module, self._linker = wasmtime.Module(ENGINE, code), wasmtime.Linker(ENGINE)
        # Left to the interpreter's end, it would be freed after its library.
        atexit.register(self._linker.close)
        for wanted in self._module.imports:
            self._linker.define_func(
                "env", wanted.name, wanted.type, partial(self._serve, getattr(Host, wanted.name))
            )

    def _serve(self, function, *arguments):
        return function(self._host, *arguments)

    def run(self, call, storage):
        """A call that fails leaves the storage as it was."""
        host = self._host = Host(call, dict(storage))
        with wasmtime.Store(ENGINE) as host.store:
            exports = self._linker.instantiate(host.store, self._module).exports(host.store)
            host.memory = exports["memory"]
            try:
                if call.method not in exports:
                    raise Panic("MethodNotFound")
                exports[call.method](host.store)
            except (Panic, wasmtime.Trap) as failure:
                return Result(failure=str(failure), logs=host.result.logs)
        storage.clear()
        storage.update(host.storage)
        return host.result


compiled = cache(Program)


def storage_bytes(storage):
    return sum(len(key) + len(value) + RECORD_BYTES for key, value in storage.items())


class Wasmtime:
    def __init__(self):
        self.storage = {}

    def run(self, call):
        return compiled(WASM.read_bytes()).run(call, self.storage)


class NearVm:
    """NEAR's own VM, which `make release-check` builds and names in NEAR_VM. Calling `new` empties it."""

    def run(self, call):
        sent = vars(call) | {"arguments": call.arguments.decode(), "deposit": str(call.deposit)}
        print(json.dumps(sent | {"caller": call.caller or call.contract}), file=_near_vm().stdin, flush=True)
        result = json.loads(_near_vm().stdout.readline())
        return Result(**result | {"value": result["value"].encode()})


@cache
def _near_vm():
    return subprocess.Popen([NEAR_VM, WASM], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
