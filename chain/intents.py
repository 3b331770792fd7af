"""Dry quotes from NEAR Intents' 1Click service: what some NEAR would come to in another asset. No funds move."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import aiohttp
import msgspec

from chain.loops import apart
from protocols.messages import Payout

ONE_CLICK = "https://1click.chaindefuser.com"
_WRAPPED_NEAR = "nep141:wrap.near"
_SLIPPAGE_BPS = 100
_REQUEST_SECONDS = 10
# How long the service collects its solvers' offers. Its default is 0, and other clients send this.
_WAITING_MILLISECONDS = 3000
_MAX_MESSAGE_CHARS = 300


class Quote(msgspec.Struct, frozen=True, rename="camel"):
    """Amounts are in the asset's smallest unit. `time_estimate` is in seconds."""

    amount_out: str
    min_amount_out: str
    amount_out_formatted: str
    time_estimate: float


class _Reply(msgspec.Struct):
    quote: Quote


class _Complaint(msgspec.Struct):
    message: object = ""


@dataclass(frozen=True)
class OneClick:
    """`refund_to` is the NEAR account that a real swap would be refunded to."""

    address: str
    refund_to: str
    token: str = ""

    def quotes(self, wanted: Sequence[tuple[Payout, int]]) -> list[Quote | str]:
        """For each payout and amount in yocto, a quote or why there is none."""

        async def gathered() -> list[Quote | str]:
            headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
            timeout = aiohttp.ClientTimeout(total=_REQUEST_SECONDS)
            async with aiohttp.ClientSession(headers=headers, timeout=timeout) as session:
                return await asyncio.gather(*(self._quote(session, *each) for each in wanted))

        return apart(gathered())

    async def _quote(self, session: aiohttp.ClientSession, payout: Payout, amount: int) -> Quote | str:
        if amount <= 0:
            return "it earned nothing"
        request = {
            "dry": True,
            "swapType": "EXACT_INPUT",
            "slippageTolerance": _SLIPPAGE_BPS,
            "originAsset": _WRAPPED_NEAR,
            "depositType": "ORIGIN_CHAIN",
            "destinationAsset": payout.asset,
            "amount": str(amount),
            "refundTo": self.refund_to,
            "refundType": "ORIGIN_CHAIN",
            "recipient": payout.address,
            "recipientType": "DESTINATION_CHAIN",
            "quoteWaitingTimeMs": _WAITING_MILLISECONDS,
            "deadline": f"{datetime.now(UTC) + timedelta(hours=1):%Y-%m-%dT%H:%M:%SZ}",
        }
        try:
            async with session.post(f"{self.address.rstrip('/')}/v0/quote", json=request) as reply:
                status, body = reply.status, await reply.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            return f"1Click could not be reached ({type(error).__name__})"
        if status == 401:
            return "1Click wants a valid token in ONE_CLICK_TOKEN"
        try:
            if status < 300:
                return msgspec.json.decode(body, type=_Reply).quote
            message = msgspec.json.decode(body, type=_Complaint).message
        except msgspec.DecodeError:
            message = "its reply cannot be read"
        return f"1Click answered {status}: {message}"[:_MAX_MESSAGE_CHARS]
