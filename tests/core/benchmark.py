"""Times a training step beside the same network in PyTorch, which you install: `python -m tests.core.benchmark`."""

import time
from statistics import median

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch.nn.functional import pad

from agents.core.mixing import NEIGHBOURS, ROUTES, links_of
from agents.core.model import ForwardPass, fresh_network
from agents.core.optimizer import FusedAdam
from agents.core.pointer_head import pointing_loss
from dsl.kernels import prepare_all
from dsl.language.values import DIRECTIONS

STEPS, INPUTS, SOURCES = 3, 93, 68
# The width, and a batch's grids and their side.
CASES = ((16, 3, 10), (16, 1, 30), (64, 3, 10), (256, 1, 30))


def torch_loss(weights, inputs, shape, leaders, is_wanted):
    def scaled(state):
        return state * torch.rsqrt(1 + state.square().mean(1, keepdim=True))

    state, side = inputs @ weights["senses"], shape[1]
    message = (len(weights["mixer"]) - state.shape[1]) // ROUTES
    for _ in range(STEPS):
        own = scaled(state)
        sent = own[:, :message]
        framed = pad(sent.reshape(*shape, message), (0, 0, 1, 1, 1, 1))
        near = [framed[:, 1 + dy : 1 + dy + side, 1 + dx : 1 + dx + side] for dy, dx in DIRECTIONS]
        rays = [
            near[ray].flip(axis).cummax(axis)[0].flip(axis) if ray % 2 else near[ray].cummax(axis)[0]
            for ray, axis in enumerate((1, 1, 2, 2))
        ]
        groups = [
            torch.zeros_like(sent).scatter_reduce(0, each[:, None].expand_as(sent), sent, "amax")[each]
            for each in leaders
        ]
        received = torch.cat([own, torch.cat([*near, *rays], 3).flatten(0, 2), *groups], 1)
        state = state + torch.addmm(weights["mixer_bias"], received, weights["mixer"]).relu() @ weights["update"]
    shares = torch.addmm(weights["head_bias"], scaled(state), weights["head"]).softmax(1)
    return -(shares * is_wanted).sum(1).log().mean()


def compare(width, count, side):
    rng, cells = np.random.default_rng(0), count * side * side
    links = np.concatenate([links_of(each) for each in rng.integers(0, 3, (count, side, side), np.uint8)])
    inputs, sources = rng.random((cells, INPUTS), np.float32), rng.integers(0, 10, (cells, SOURCES), np.uint8)
    wanted, shares = sources[:, 0].astype(np.int32), np.full(cells, 1 / cells, np.float32)
    weights = fresh_network(width, INPUTS, SOURCES, seed=0)
    weights["head"] += rng.normal(0, 0.1, weights["head"].shape)
    twins = {name: torch.tensor(matrix, requires_grad=True) for name, matrix in weights.items()}
    adam, torch_adam = FusedAdam(weights, {}), torch.optim.Adam(twins.values(), 1e-4, fused=True)
    leaders = torch.tensor(links[:, NEIGHBOURS:].T + np.arange(cells))
    given = (torch.tensor(inputs), (count, side, side), leaders, torch.tensor(sources == wanted[:, None]).float())

    def ours():
        run = ForwardPass(weights, STEPS, inputs, links)
        grads, _ = run.gradients(pointing_loss(run.logits, sources, wanted, shares)[1])
        adam.step(grads, 1e-4)
        return grads

    def theirs():
        torch_adam.zero_grad()
        torch_loss(twins, *given).backward()
        torch_adam.step()
        return {name: twin.grad.numpy() for name, twin in twins.items()}

    first, second = ours(), theirs()
    assert all(np.linalg.norm(first[name] - second[name]) < 0.01 * np.linalg.norm(first[name]) for name in weights)
    times = [[seconds(step) for step in (ours, theirs)] for _ in range(9)]
    own, other = (1000 * median(column) for column in zip(*times, strict=True))
    print(f"width {width}, {cells} cells: ours {own:.2f} ms, PyTorch {other:.2f} ms, {other / own:.1f} times ours")


def seconds(step, repeats=10):
    began = time.process_time()
    for _ in range(repeats):
        step()
    return (time.process_time() - began) / repeats


if __name__ == "__main__":
    prepare_all()
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for case in CASES:
            compare(*case)
