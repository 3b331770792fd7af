"""The file of offer networks: safetensors, with one network for each mind and a label that names their inputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from safetensors.numpy import save

from agents.learning.mlp import is_network, part_of
from agents.learning.weights import read_labelled
from agents.offers.features import FEATURES
from agents.offers.network import HORIZONS, OfferNetwork
from agents.upbringing import BUILT_IN_FOLDER
from dsl.inputs import InputError, brief, inside
from protocols.codec import to_json

SHIPPED_NETWORKS = BUILT_IN_FOLDER / "offers.safetensors"
_KEY = "arc-society-offers"


class _Label(Struct, frozen=True):
    """`features` has each mind's. `training` says how they were raised, for whoever reads the file."""

    version: Literal[1]
    features: dict[str, tuple[str, ...]]
    training: dict[str, Any]


def networks_file(networks: Mapping[str, OfferNetwork], training: dict[str, Any]) -> bytes:
    tensors = {
        f"{mind}.{name}": matrix
        for mind, network in networks.items()
        for name, matrix in {"bounds": network.bounds, **network.layers}.items()
    }
    features = {mind: network.features for mind, network in networks.items()}
    return save(tensors, {_KEY: to_json(_Label(1, features, training))})


def read_networks(path: Path) -> dict[str, OfferNetwork]:
    """By mind."""
    tensors, label = read_labelled(path, _KEY, _Label, "society raise-offers")
    networks = {}
    for mind, features in label.features.items():
        with inside(f"{path}: the network of {brief(mind)}"):
            for unknown in sorted(set(features) - set(FEATURES)):
                raise InputError(f"it reads {brief(unknown)}, which this version does not have")
            layers, width = part_of(tensors, mind), len(features) + 1
            bounds = layers.pop("bounds", None)
            if bounds is None or bounds.shape != (2, width) or not is_network(layers, width, len(HORIZONS)):
                raise InputError("its layers do not fit its features")
            networks[mind] = OfferNetwork(features, bounds, layers)
    return networks
