"""A contract, run by wasmtime with those of NEAR's host functions that the market uses. It meters no gas."""

import atexit
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, cast

import wasmtime

from chain.devnet.borsh import Action

Storage = dict[bytes, bytes]

_RECORD_BYTES = 40
_MAX_LOG_BYTES = 16_384
# It stands in for the limit on gas, at about the instructions that 1,000 Tgas buy.
_FUEL = 10**9


class ContractError(Exception):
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
    results: tuple[bool, ...] = ()


@dataclass
class Promise:
    receiver: str
    after: int | None = None
    actions: list[Action] = field(default_factory=list)


@dataclass
class Result:
    value: bytes = b""
    failure: str = ""
    logs: list[str] = field(default_factory=list)
    promises: list[Promise] = field(default_factory=list)


def run(code: bytes, call: Call, storage: Storage) -> Result:
    """For one thread at a time. A call that fails leaves the storage as it was."""
    try:
        return compiled(code).run(call, storage)
    except (wasmtime.WasmtimeError, ContractError) as error:
        return Result(failure=f"the devnet cannot run this contract: {error}")


def storage_bytes(storage: Storage) -> int:
    return sum(len(key) + len(value) + _RECORD_BYTES for key, value in storage.items())


class _Host:
    """One call's view of the world. Its public methods are named and laid out as in near-vm-runner."""

    memory: wasmtime.Memory

    def __init__(self, call: Call, storage: Storage, store: wasmtime.Store) -> None:
        self.call, self.storage, self.store, self.result = call, storage, store, Result()
        self._registers: dict[int, bytes] = {}

    def read_register(self, register: int, pointer: int) -> None:
        if self._registers[register]:
            self.memory.write(self.store, self._registers[register], pointer)

    def register_len(self, register: int) -> int:
        return len(self._registers[register]) if register in self._registers else -1

    def input(self, register: int) -> None:
        self._put(register, self.call.arguments)

    def current_account_id(self, register: int) -> None:
        self._put(register, self.call.contract.encode())

    def predecessor_account_id(self, register: int) -> None:
        self._put(register, self._require_caller().encode())

    def block_index(self) -> int:
        return self.call.height

    def attached_deposit(self, pointer: int) -> None:
        self.memory.write(self.store, self.call.deposit.to_bytes(16, "little"), pointer)

    def sha256(self, length: int, pointer: int, register: int) -> None:
        self._put(register, hashlib.sha256(self._read(length, pointer)).digest())

    def value_return(self, length: int, pointer: int) -> None:
        self.result.value = self._read(length, pointer)

    def log_utf8(self, length: int, pointer: int) -> None:
        self.result.logs.append(self._read(length, pointer).decode())
        if sum(map(len, self.result.logs)) > _MAX_LOG_BYTES:
            raise ContractError("TotalLogLengthExceeded")

    def panic_utf8(self, length: int, pointer: int) -> None:
        raise ContractError(f"Smart contract panicked: {self._read(length, pointer).decode()}")

    def storage_has_key(self, length: int, pointer: int) -> int:
        return int(self._read(length, pointer) in self.storage)

    def storage_read(self, length: int, pointer: int, register: int) -> int:
        return self._put(register, self.storage.get(self._read(length, pointer)))

    def storage_write(self, length: int, pointer: int, value_length: int, value_pointer: int, register: int) -> int:
        self._require_caller()
        existed = self.storage_read(length, pointer, register)
        self.storage[self._read(length, pointer)] = self._read(value_length, value_pointer)
        return existed

    def storage_remove(self, length: int, pointer: int, register: int) -> int:
        self._require_caller()
        return self._put(register, self.storage.pop(self._read(length, pointer), None))

    def promise_batch_create(self, length: int, pointer: int) -> int:
        return self.promise_batch_then(None, length, pointer)

    def promise_batch_then(self, after: int | None, length: int, pointer: int) -> int:
        self._require_caller()
        self.result.promises.append(Promise(self._read(length, pointer).decode(), after))
        return len(self.result.promises) - 1

    def promise_batch_action_transfer(self, promise: int, amount: int) -> None:
        self.result.promises[promise].actions.append(("Transfer", {"deposit": self._amount(amount)}))

    def promise_batch_action_function_call(
        self, promise: int, length: int, method: int, size: int, arguments: int, amount: int, gas: int
    ) -> None:
        call = {"method_name": self._read(length, method).decode(), "args": self._read(size, arguments)}
        self.result.promises[promise].actions.append(
            ("FunctionCall", call | {"gas": gas, "deposit": self._amount(amount)})
        )

    def promise_results_count(self) -> int:
        return len(self.call.results)

    def promise_result(self, index: int, register: int) -> int:
        return self._put(register, b"") if self.call.results[index] else 2

    def _read(self, length: int, pointer: int) -> bytes:
        return bytes(self.memory.read(self.store, pointer, pointer + length))

    def _amount(self, pointer: int) -> int:
        return int.from_bytes(self._read(16, pointer), "little")

    def _put(self, register: int, value: bytes | None) -> int:
        if value is not None:
            self._registers[register] = value
        return int(value is not None)

    def _require_caller(self) -> str:
        if self.call.caller is None:
            raise ContractError("ProhibitedInView")
        return self.call.caller


class _Program:
    def __init__(self, code: bytes) -> None:
        config = wasmtime.Config()
        config.consume_fuel = True
        self._engine = wasmtime.Engine(config)
        self._module, self._linker = wasmtime.Module(self._engine, code), wasmtime.Linker(self._engine)
        # Left to the interpreter's end, it would be freed after its library.
        atexit.register(self._linker.close)
        for wanted in self._module.imports:
            name = wanted.name or ""
            if name.startswith("_") or name not in vars(_Host) or not isinstance(wanted.type, wasmtime.FuncType):
                raise ContractError(f"it has no host function {name}")
            self._linker.define_func("env", name, wanted.type, partial(self._serve, getattr(_Host, name)))

    def run(self, call: Call, storage: Storage) -> Result:
        with wasmtime.Store(self._engine) as store:
            store.set_fuel(_FUEL)
            host = self._host = _Host(call, dict(storage), store)
            try:
                exports = self._linker.instantiate(store, self._module).exports(store)
                if not isinstance(method := exports.get(call.method), wasmtime.Func):
                    raise ContractError("MethodNotFound")
                host.memory = cast(wasmtime.Memory, exports.get("memory"))
                method(store)
            except (ContractError, wasmtime.Trap) as failure:
                return Result(failure=str(failure), logs=host.result.logs)
        storage.clear()
        storage.update(host.storage)
        return host.result

    def _serve(self, function: Callable[..., Any], *arguments: int) -> Any:
        return function(self._host, *arguments)


compiled = cache(_Program)
