"""Which channels are alike, and which of their facts are worth computing in all eight turns.

A family is the channels whose names differ only in a direction or a number. A few hundred rules cannot judge each
of 1,400 channels by itself, so a raising judges them by their families and by the words in their names.
"""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from agents.core.channels import channel_table
from agents.learning.mlp import Matrix
from dsl.language.values import Mask

_DIRECTION = re.compile(r"\b(?:up|down|left|right)(?:_left|_right)?\b")
_ARGUMENT = re.compile(r"-?\d+(?=[,):])")
# A pseudo-count of use for each fact, so that a short raising skips nothing. It is a guess.
_USUAL_USE = 0.2
# A fact is skipped if it has less than this share of the mean use. More saves work, and loses rarer rules.
_LEAST_USE = 0.7


@cache
def families() -> NDArray[np.intp]:
    """A number for each channel."""
    names = [_ARGUMENT.sub("", _DIRECTION.sub(_kind_of_direction, name)) for name in channel_table().channels]
    return np.unique(names, return_inverse=True)[1]


@cache
def traits() -> Matrix:
    """For each channel, which words its name has, and which family it is of."""
    names = [set(re.findall(r"[a-z_]+", _DIRECTION.sub("", name))) for name in channel_table().channels]
    known = sorted(set().union(*names))
    words = [[word in name for word in known] for name in names]
    return np.hstack([words, families()[:, None] == np.unique(families())], dtype=np.float32)


def seldom_used(uses: Matrix) -> Mask:
    """From each channel's use in a raising: whether its fact's family was of little use. Layers are no facts."""
    firsts = np.array(sorted(channel_table().first_channel.values()))
    kin = np.unique(families()[firsts], return_inverse=True)[1]
    of_facts = np.add.reduceat(uses, firsts) + _USUAL_USE
    is_seldom = (np.bincount(kin, of_facts) / np.bincount(kin))[kin] < _LEAST_USE * of_facts.mean()
    return np.repeat([False, *is_seldom], np.diff([0, *firsts, len(uses)]))


def _kind_of_direction(found: re.Match[str]) -> str:
    return "diagonal" if "_" in found[0] else "straight"
