"""The shipped wasm in the devnet's VM, and in NEAR's own."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cache

from chain.devnet import vm
from chain.near.contract import WASM

NEAR_VM = os.environ.get("NEAR_VM")
CODE = WASM.read_bytes()


@dataclass
class Metered(vm.Result):
    gas: int = 0
    fees: int = 0
    records_written: int = 0
    protocol: int = 0


class Wasmtime:
    def __init__(self):
        self.storage = {}

    def run(self, call):
        return vm.run(CODE, call, self.storage)


class NearVm:
    """NEAR's own VM, which `make release-check` builds and names in NEAR_VM. Calling `new` empties it."""

    def run(self, call):
        sent = vars(call) | {"arguments": call.arguments.decode(), "deposit": str(call.deposit)}
        print(json.dumps(sent | {"caller": call.caller or call.contract}), file=_near_vm().stdin, flush=True)
        result = json.loads(_near_vm().stdout.readline())
        return Metered(**result | {"value": result["value"].encode()})


@cache
def _near_vm():
    return subprocess.Popen([NEAR_VM, WASM], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
