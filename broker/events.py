"""Everything that can happen in a run. The journal is a list of these, and all else is derived from it."""

from typing import Literal

from msgspec import UNSET, UnsetType

from chain.ledger import Receipt, Standing, Transaction
from chain.rules import RULES
from chain.rules.numbers import numbers_of
from protocols.calls import Deposit, Transfer
from protocols.grids import PackedGrid, PackedPuzzle
from protocols.values import Amount, Bytes32, Record, Variant

Phase = Literal["offers", "last offers", "hires", "bids", "reveals"]
AuctionEnding = Literal["sure", "hopeless", "spent", "deadline"]
Status = Literal["complete", "interrupted", "aborted", "out of time"]


class OnChain(Record, frozen=True):
    """`period_blocks` is the time for reveals, and again for settling.

    If the run `overlaps` its calls, `spare_rounds` may be open beyond the window while they wait for missing
    reveals. Otherwise it makes one call at a time.
    """

    chain_id: str
    first_lot: int
    period_blocks: int
    gas_price: int
    overlaps: bool = False
    spare_rounds: int = 0


class RulesVariant(Record, frozen=True):
    """All that agents and readers need to know of rules with changed numbers, or of a user's own.

    `form` names the built-in rules whose bids they take. `stake_limit` is the most that they ask for a lot of the
    run. `sha256` is of a user's file.
    """

    form: str
    parameters: dict[str, int]
    stake_limit: Amount
    sha256: str = ""


class PluginRecord(Record, frozen=True):
    """A plug-in's file name or entry point, and the hash of its code."""

    name: str
    sha256: str


class AuctionTerms(Record, frozen=True, kw_only=True):
    """How a run's work is sold. docs/auction.md explains each number.

    `shares_bps` has each member's fixed share of the budget. The `trusted` are believed from the start.
    """

    version: Literal[1] = 1
    reserve_bps: int
    opening_work: int
    sales_a_step: int
    protected_bps: int
    shares_bps: dict[str, int]
    trusted: tuple[str, ...]


class Turnover(Record, frozen=True):
    """The rounds after which an agent was born, and those after which one died. A round may be listed twice."""

    births: tuple[int, ...]
    deaths: tuple[int, ...]


class EconomyTerms(Record, frozen=True, kw_only=True):
    """How agents pay their way. docs/economy.md explains each number.

    `endowment` is the first balance of a child, and of any agent that has none in `balances`. `task_value` turns
    the auction's prices into money. `shares` are the members' weights in the budget. With a `control`, nobody is
    charged, and agents that are drawn at random are born and die in its rounds.
    """

    version: Literal[1] = 1
    population: int
    endowment: Amount
    task_value: Amount
    balances: dict[str, Amount]
    shares: dict[str, int]
    has_births: bool = False
    control: Turnover | None = None


class Settings(Record, frozen=True, kw_only=True):
    """`work` is the budget in the units that minds count. `window` is the number of tasks in flight.

    On a chain, `market` is the contract's account. A society that is one agent of another names that `outer` run.
    If it `closes_ahead`, a round in which all have bid need not wait for its turn to take reveals.
    `rules` is a label, and a `variant` is there unless it names built-in rules with their own numbers.
    `reputations` has the first reputation of each member whose roster sets one.
    """

    product_version: str
    language_version: int
    source: str
    society: str
    seed: int
    budget_seconds: float
    work: int
    market: str
    rules: str
    rules_version: int
    bounty: Amount
    max_seats: int
    window: int
    blind: bool
    wait_for: int
    deadline_seconds: float
    learn: bool = False
    skills_sha256: str = ""
    chain: OnChain | None = None
    outer: Bytes32 | None = None
    outer_name: str = ""
    time_limit_seconds: float | None = None
    closes_ahead: bool = False
    data_version: str = ""
    puzzles_sha256: str = ""
    variant: RulesVariant | UnsetType = UNSET
    plugins: tuple[PluginRecord, ...] | UnsetType = UNSET
    auction: AuctionTerms | UnsetType = UNSET
    economy: EconomyTerms | UnsetType = UNSET
    reputations: dict[str, int] | UnsetType = UNSET

    @property
    def allocation(self) -> str:
        return "auction" if self.auction else "shares"

    @property
    def rules_form(self) -> str:
        return self.variant.form if self.variant else self.rules

    @property
    def rules_parameters(self) -> dict[str, int]:
        return self.variant.parameters if self.variant else numbers_of(RULES[self.rules])

    @property
    def overlaps(self) -> bool:
        return bool(self.chain and self.chain.overlaps)

    @property
    def starting_reputation(self) -> int:
        return self.rules_parameters["starting_reputation"]

    def first_reputation(self, agent: str) -> int:
        return (self.reputations or {}).get(agent, self.starting_reputation)

    @property
    def stake_limit(self) -> int:
        return self.variant.stake_limit if self.variant else RULES[self.rules].stake(self.bounty, 1)

    @property
    def has_rule_file(self) -> bool:
        return bool(self.variant and self.variant.sha256)


class Listing(Record, frozen=True, array_like=True):
    task_id: str
    tests: int


class RunStarted(Variant, frozen=True):
    """`run` is the broker's public key. `members` reserves the roster's names for their keys."""

    run: Bytes32
    settings: Settings
    members: dict[str, Bytes32]
    tasks: tuple[Listing, ...]


class Heard(Variant, frozen=True):
    """An accepted request, as the bytes that its agent signed."""

    agent: str
    frame: bytes


class Departed(Variant, frozen=True):
    """The agent died or fell silent. No round waits for it unless it joins again."""

    agent: str


class DeadlineMissed(Variant, frozen=True):
    round: int
    phase: Phase


class Admitted(Variant, frozen=True):
    """On a chain, an account is ready for this run."""

    agent: str
    standing: Standing


class TaskArrived(Variant, frozen=True):
    """From the outer run. A nested society learns of its tasks one by one."""

    listing: Listing


class EarningsShared(Variant, frozen=True):
    """What a nested society earned in the outer run with this round's attempts, and each member's part."""

    round: int
    outer_round: int
    answers: tuple[PackedGrid | None, ...]
    earned: Amount
    shares: dict[str, Amount]


class TaskOffered(Variant, frozen=True):
    """Under a time limit, `work` is this round's budget."""

    round: int
    seats: tuple[str, ...]
    shadows: tuple[str, ...]
    task_id: str
    held_out: bool
    puzzle: PackedPuzzle
    answer_commitments: tuple[Bytes32, ...]
    work: int | None = None


class Sale(Record, frozen=True):
    """A slice of work, with the price that was `offered` and the `price` that it went for.

    An opening slice has no offer.
    """

    agent: str
    work: int
    offered: int | None
    price: int


class WorkSold(Variant, frozen=True):
    """A step of a round's auction, with the highest believed claim before it. The last has no sale."""

    round: int
    sales: tuple[Sale, ...]
    sureness_bps: int
    ending: AuctionEnding | None = None


class Transacted(Variant, frozen=True):
    """`round` is 0 for a transaction that concerns no lot."""

    round: int
    transaction: Transaction
    receipt: Receipt

    @property
    def funding(self) -> dict[str, int]:
        """What it added to each account, apart from stakes and payments."""
        caller = self.transaction.caller
        match None if self.receipt.refusal else self.transaction.call:
            case Deposit(amount):
                return {caller: amount}
            case Transfer(payee, amount):
                return {caller: -amount, payee: amount}
        return {}


class BlockReached(Variant, frozen=True):
    height: int


class AnswersOpened(Variant, frozen=True):
    """Comes after the reveals. In a blind run the answers go no further than the journal."""

    round: int
    answers: tuple[PackedGrid | None, ...]
    salts: tuple[Bytes32, ...]


class RoundReleased(Variant, frozen=True):
    """On a chain, this round settled before an earlier one did. It is told of now, in its turn."""

    round: int


class Born(Variant, frozen=True):
    """A new member, whose name is reserved for its `key`. No task is posted until it has joined, or has
    failed to.
    """

    round: int
    agent: str
    parent: str
    endowment: Amount
    key: bytes = b""


class Died(Variant, frozen=True):
    """It has no seat in any round, and never will. Its `estate` has gone to the broker."""

    round: int
    agent: str
    estate: Amount


class Charge(Record, frozen=True, array_like=True):
    """What an agent paid after a round, and the `balance` that it then had, with its locked stakes."""

    work: Amount
    rent: Amount
    tax: Amount
    balance: Amount


class Charged(Variant, frozen=True):
    """In an economy, a round's last event. `charges` has every agent that was alive in it, and `fund` is the
    broker's balance, with the bounties in escrow.
    """

    round: int
    charges: dict[str, Charge]
    fund: Amount


class RunStopped(Variant, frozen=True):
    """No round moves after this, unless the run resumes. Agents may still leave."""

    status: Status


class RunClosed(Variant, frozen=True):
    """A launch's last event. The times are of the broker's own process, before the first round and from then on."""

    startup_seconds: float
    startup_cpu_seconds: float
    wall_seconds: float
    cpu_seconds: float


class RunResumed(Variant, frozen=True):
    """A run that had stopped short goes on, with the agents who were present when it stopped."""


Event = (
    RunStarted
    | Heard
    | Departed
    | DeadlineMissed
    | Admitted
    | TaskArrived
    | EarningsShared
    | TaskOffered
    | WorkSold
    | Transacted
    | BlockReached
    | AnswersOpened
    | RoundReleased
    | Born
    | Died
    | Charged
    | RunStopped
    | RunClosed
    | RunResumed
)
