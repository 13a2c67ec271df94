"""The training loop for every model: progress, validation, curves, resume, CUDA and torchrun."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, distributed, nn
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter

from robot_core.compute import best_device, fast_precision, spare_cores
from robot_core.errors import InputError, PickplayError
from robot_core.muon import Muon
from robot_core.poses import Array
from robot_core.storage import read_arrays, write_arrays

_KIND, _VERSION = "pickplay training state", 1
_VALIDATION_BATCHES = 16


class Objective(Protocol):
    @property
    def fingerprint(self) -> str:
        """Changes with the data, so that a run is never resumed on other data."""
        ...

    def batch(self, rng: np.random.Generator, validation: bool) -> Sequence[Array]: ...

    def loss(self, model: Callable[..., Tensor], batch: Sequence[Tensor]) -> Tensor: ...


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float = 2e-3
    weight_decay: float = 0.02
    seed: int = 0

    def rate_at(self, step: int) -> float:
        warm_up, cool_down = (step + 1) / 100, (1 - step / self.steps) / 0.7
        return self.learning_rate * min(1.0, warm_up, cool_down)


@contextmanager
def process_group() -> Iterator[bool]:
    """Join torchrun's other processes, if there are any. Yields whether this one leads."""
    if "WORLD_SIZE" not in os.environ:
        yield True
        return
    if os.environ.get("LOCAL_WORLD_SIZE") == os.environ["WORLD_SIZE"]:
        for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(name, "lo")  # One machine needs no network.
    distributed.init_process_group("nccl" if best_device().type == "cuda" else "gloo")
    try:
        yield distributed.get_rank() == 0
    finally:
        distributed.destroy_process_group()


def train(
    model: nn.Module,
    objective: Objective,
    schedule: Schedule,
    folder: Path,
    settings: Mapping[str, Any] | None = None,
    save_every_s: float = 60.0,
) -> float:
    """Train in place, carrying on from any state in `folder`. Returns the validation loss.

    A run resumes only with the same schedule, data and `settings`.
    """
    device = best_device()
    rank = distributed.get_rank() if distributed.is_initialized() else 0
    fixed = json.loads(json.dumps({**(settings or {}), "data": objective.fingerprint}))
    run = _Run(model.to(device), schedule, fixed, folder / "state.safetensors")
    first_step = run.resume()
    shared: Callable[..., Tensor] = model
    if distributed.is_initialized():
        shared = nn.parallel.DistributedDataParallel(model)

    def loss_of(network: Callable[..., Tensor], batch: Sequence[Tensor]) -> Tensor:
        with fast_precision(device):
            return objective.loss(network, [tensor.to(device) for tensor in batch])

    @torch.no_grad()
    def validate() -> float:
        model.eval()
        held_out = _Batches(objective, [], validation=True)
        losses = [loss_of(model, held_out[n]).item() for n in range(_VALIDATION_BATCHES)]
        model.train()
        return float(np.mean(losses))

    console = Console(stderr=True, quiet=rank > 0)
    curves = SummaryWriter(str(folder), purge_step=first_step + 1) if rank == 0 else None
    losses, saved_at, report = [], time.monotonic(), {}
    steps = range(first_step + 1, schedule.steps + 1)
    source = _Batches(objective, [schedule.seed, rank], validation=False)
    batches = iter(DataLoader(source, None, sampler=steps, num_workers=spare_cores(device)))
    with Progress(console=console) as progress:
        bar = progress.add_task(folder.name, total=schedule.steps, completed=first_step)
        for step, batch in zip(steps, batches, strict=True):
            torch.manual_seed(hash((schedule.seed, rank, step)))  # Resumed runs draw the same.
            loss = loss_of(shared, batch)
            if not loss.isfinite():
                raise PickplayError(f"the loss became {loss.item()} at step {step}")
            run.descend(loss, step - 1)
            losses.append(loss.item())
            progress.advance(bar)
            if curves and (time.monotonic() - saved_at > save_every_s or step == schedule.steps):
                run.save(step)
                report = {"train": float(np.mean(losses)), "validation": validate()}
                for name, value in report.items():
                    curves.add_scalar(f"loss/{name}", value, step)
                curves.flush()
                summary = ", ".join(f"{name} loss {value:.4f}" for name, value in report.items())
                console.print(f"{folder.name} step {step} of {schedule.steps}: {summary}")
                losses, saved_at = [], time.monotonic()
    if curves:
        curves.close()
    final_loss = report["validation"] if report else validate()
    model.cpu().eval()
    return final_loss


@dataclass(frozen=True)
class _Batches(Dataset[list[Tensor]]):
    """Each comes from its number alone, so any process may make it."""

    objective: Objective
    seed: list[int]
    validation: bool

    def __getitem__(self, number: int) -> list[Tensor]:
        rng = np.random.default_rng([*self.seed, number])
        return [torch.from_numpy(array) for array in self.objective.batch(rng, self.validation)]


class _Run:
    """A model with its optimisers, and the file that lets them carry on."""

    def __init__(
        self, model: nn.Module, schedule: Schedule, settings: dict[str, Any], path: Path
    ) -> None:
        self._model, self._schedule, self._path = model, schedule, path
        self._settings = {**asdict(schedule), **settings}
        learning = [p for p in model.parameters() if p.requires_grad]
        wide = [p for p in learning if p.ndim == 2 and min(p.shape) >= 64]
        rest = [p for p in learning if p.ndim != 2 or min(p.shape) < 64]
        self._optimisers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(rest, betas=(0.9, 0.99), weight_decay=0, fused=True),
            # Muon reaches Adam's loss in far fewer steps, which counts without a GPU.
            Muon(wide, schedule.weight_decay),
        ]

    def descend(self, loss: Tensor, step: int) -> None:
        self._model.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = self._schedule.rate_at(step)
            optimiser.step()

    def save(self, step: int) -> None:
        tensors = {f"model/{name}": value for name, value in self._model.state_dict().items()}
        for o, optimiser in enumerate(self._optimisers):
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{o}/{index}/{name}": value for name, value in moments.items()}
        arrays = {name: tensor.cpu().numpy() for name, tensor in tensors.items()}
        write_arrays(self._path, _KIND, _VERSION, arrays, {"step": step, **self._settings})

    def resume(self) -> int:
        """The number of steps already done."""
        step = self._load() if self._path.exists() else 0
        if distributed.is_initialized():
            steps = [0] * distributed.get_world_size()
            distributed.all_gather_object(steps, step)
            if len(set(steps)) > 1:
                raise InputError(f"to resume, every machine needs the same copy of {self._path}")
        return step

    def _load(self) -> int:
        arrays, info = read_arrays(self._path, _KIND, _VERSION)
        if changed := [key for key, value in self._settings.items() if info.get(key) != value]:
            raise InputError(
                f"{self._path.parent} holds a run with other {' and '.join(changed)}; "
                "repeat its settings to resume it, or choose another folder"
            )
        weights = {}
        states = [optimiser.state_dict() for optimiser in self._optimisers]
        for key, array in arrays.items():
            owner, name = key.split("/", 1)
            tensor = torch.tensor(array)
            if owner == "model":
                weights[name] = tensor
                continue
            index, moment = name.split("/")
            if tensor.ndim:  # Fused steps need each moment laid out in memory as its weight is.
                weight = self._optimisers[int(owner)].param_groups[0]["params"][int(index)]
                tensor = torch.empty_like(weight).copy_(tensor)
            states[int(owner)]["state"].setdefault(int(index), {})[moment] = tensor
        self._model.load_state_dict(weights)
        for optimiser, state in zip(self._optimisers, states, strict=True):
            optimiser.load_state_dict(state)
        return int(info["step"])
