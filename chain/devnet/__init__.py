"""A simulation of a NEAR node, on loopback. It needs the `devnet` extra.

The `server` takes JSON-RPC, and the `node` answers it in nearcore's forms. Behind it, `blocks` follow the clock at
one of the `paces`. The `runtime` checks and runs the transactions that `borsh` has read, and the `vm` runs wasm.
It shares no constant or encoder with the client in `chain.near`, so that it can disagree with it.
"""
