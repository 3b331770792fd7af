"""The devnet, held to the models that `near-jsonrpc-client` generates from nearcore's schema."""

import json

import near_jsonrpc_models as models

from chain.devnet.node import Node

_TRANSACTION = "RpcTransactionResponseAndRpcTransactionError"
MODELS = {
    "status": ("Status", "RpcStatusResponseAndRpcStatusError"),
    "block": ("Block", "RpcBlockResponseAndRpcBlockError"),
    "gas_price": ("GasPrice", "RpcGasPriceResponseAndRpcGasPriceError"),
    "query": ("Query", "RpcQueryResponseAndRpcQueryError"),
    "send_tx": ("SendTx", _TRANSACTION),
    "tx": ("Tx", _TRANSACTION),
}


def validate(request, reply):
    asked, answered = MODELS[request["method"]]
    getattr(models, f"JsonRpcRequestFor{asked}").model_validate(request)
    if reply:
        getattr(models, f"JsonRpcResponseFor{answered}").model_validate(reply)


class RecordingNode(Node):
    """`exchanges` has each request with its reply, to be validated once the test has no more need of speed."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.exchanges = []

    async def answer(self, body):
        status, reply = await super().answer(body)
        self.exchanges.append((json.loads(body), reply))
        return status, reply
