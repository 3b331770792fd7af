"""What the agent's process needs of anything that buys its work."""

from abc import ABC, abstractmethod

from agents.offers.slices import Quote
from agents.solver import Job, Solution, Solver


class Purchase(ABC):
    """One job, done in the slices that are bought for it. It is used from the solver's thread.

    What it quotes and finds must depend only on the work in all, so that a new process catches up in one slice.
    """

    @abstractmethod
    def spend(self, work: int) -> Quote:
        """A quote for no work says that it wants no more."""

    @abstractmethod
    def solution(self) -> Solution:
        """It is asked after the last slice."""

    @abstractmethod
    def close(self) -> None: ...


class Buyer(ABC):
    @abstractmethod
    def buy(self, job: Job) -> Purchase:
        """Jobs come in the order of their rounds. A job's `work` is the most that it could buy."""


class PricingSolver(Solver, Buyer):
    """A solver that can set its own prices, and does if it `prices_work`."""

    prices_work = True
