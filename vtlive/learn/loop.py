"""The one training loop: schedule, progress, early stopping, checkpoints and resume."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from rich.console import Console
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from vtlive.learn.muon import Muon

_SAVE_EVERY_S = 30.0
_HIDDEN_UNITS = 64  # a matrix with a shorter side reads the inputs or writes the outputs


@dataclass(frozen=True)
class Schedule:
    """AdamW with a short warm-up and a cosine decay or, if `plateau` is set, plain Adam."""

    steps: int
    rate: float
    weight_decay: float = 0.0
    check_every: int = 0  # steps between validations
    patience: int = 0  # stop after this many validations without a new best; 0 never stops early
    plateau: int = 0  # keep the rate level, and cut it tenfold after this many validations without a new best
    seed: int = 0
    cut_by: int = 0  # the step at which the rate is cut if no plateau has cut it yet
    muon: bool = False  # Muon for the hidden layers' matrices, which then need far fewer steps

    def rate_at(self, step: int) -> float:
        if self.plateau:
            return self.rate
        warm = min(1.0, (step + 1) / (0.03 * self.steps))
        return self.rate * warm * (0.005 + 0.995 * math.cos(math.pi / 2 * step / self.steps) ** 2)


class Check(NamedTuple):
    step: int
    cpu_s: float  # spent on the run so far, over all its resumptions
    error: float


def _optimisers(parameters: list[nn.Parameter], schedule: Schedule) -> dict[str, torch.optim.Optimizer]:
    hidden = [schedule.muon and each.ndim == 2 and min(each.shape) >= _HIDDEN_UNITS for each in parameters]
    matrices, others = ([p for p, own in zip(parameters, hidden, strict=True) if own == want] for want in (True, False))
    adam = torch.optim.Adam if schedule.plateau else torch.optim.AdamW
    muon = {"muon": Muon(matrices, schedule.weight_decay)} if matrices else {}
    return {"optimiser": adam(others, weight_decay=schedule.weight_decay, fused=True), **muon}


def _optimiser_tensors(optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimiser.state_dict()["state"]
    return {f"{number}/{name}": value for number, values in state.items() for name, value in values.items()}


def _restore_optimiser(optimiser: torch.optim.Optimizer, tensors: dict[str, Tensor]) -> None:
    state: dict[int, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        number, name = key.split("/")
        state.setdefault(int(number), {})[name] = value
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def train(
    title: str,
    network: nn.Module,
    loss: Callable[[int], Tensor],
    schedule: Schedule,
    checkpoint: Path | None = None,
    validate: Callable[[], float] | None = None,
) -> list[Check]:
    """Minimise `loss(step)`, resuming from the checkpoint if there is one.

    Torch is seeded anew for each step, so a resumed run sees the batches that a whole one would.
    With `validate`, which gives an error, the network ends with the weights that did best, and every
    validation is returned.
    """
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimisers = _optimisers(parameters, schedule)
    step, best_error, stale, cuts = 0, math.inf, 0, 0
    best: dict[str, Tensor] = {}
    checks: list[Check] = []
    cpu_from_s = time.process_time()
    if checkpoint is not None and checkpoint.exists():
        parts: dict[str, dict[str, Tensor]] = {name: {} for name in ("network", "best", "progress", *optimisers)}
        for key, value in load_file(checkpoint).items():
            part, name = key.split(":", 1)
            parts[part][name] = value
        network.load_state_dict(parts["network"])
        for name, optimiser in optimisers.items():
            _restore_optimiser(optimiser, parts[name])
        best, best_error = parts["best"], parts["progress"]["error"].item()
        step, stale, cuts = parts["progress"]["counts"].tolist()
        checks = [Check(int(at), *rest) for at, *rest in parts["progress"]["checks"].tolist()]
        cpu_from_s -= parts["progress"]["cpu_s"].item()

    def save() -> None:
        if checkpoint is not None:
            progress = {"counts": torch.tensor([step, stale, cuts]), "error": torch.tensor(best_error)}
            progress["checks"] = torch.tensor(checks, dtype=torch.float64)
            progress["cpu_s"] = torch.tensor(time.process_time() - cpu_from_s)
            state = {"network": network.state_dict(), "best": best}
            state |= {name: _optimiser_tensors(optimiser) for name, optimiser in optimisers.items()}
            flat = {f"{part}:{k}": v for part, own in (state | {"progress": progress}).items() for k, v in own.items()}
            partial = checkpoint.with_suffix(".partial")
            save_file({key: value.detach().cpu().clone().contiguous() for key, value in flat.items()}, partial)
            partial.replace(checkpoint)

    console, began, first = Console(stderr=True, highlight=False), time.monotonic(), step
    saved, losses = began, []
    while step < schedule.steps and not 0 < schedule.patience <= stale:
        network.train()
        torch.default_generator.manual_seed(schedule.seed * 1_000_003 + step)
        cuts = max(cuts, int(0 < schedule.cut_by <= step))
        network.zero_grad()
        value = loss(step)
        value.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        for optimiser in optimisers.values():
            optimiser.param_groups[0]["lr"] = schedule.rate_at(step) * 0.1**cuts
            optimiser.step()
        losses.append(value.item())
        step += 1
        if validate is not None and (step % schedule.check_every == 0 or step == schedule.steps):
            network.eval()
            with torch.no_grad():
                error = validate()
            checks.append(Check(step, time.process_time() - cpu_from_s, error))
            stale = 0 if error < best_error else stale + 1
            if not stale:
                best_error, best = error, {name: value.clone() for name, value in network.state_dict().items()}
            elif schedule.plateau and stale % schedule.plateau == 0:
                cuts += 1
        if (now := time.monotonic()) - saved > _SAVE_EVERY_S or step == schedule.steps:
            left_min = (now - began) / (step - first) * (schedule.steps - step) / 60
            checked = f", best validation {best_error:.4g}" if best else ""
            console.print(
                f"{title}: step {step} of {schedule.steps}, loss {sum(losses) / len(losses):.4g}{checked}, "
                f"{left_min:.0f} min left",
                markup=False,
                soft_wrap=True,
            )
            save()
            saved, losses = now, []
    save()
    network.eval()
    if best:
        network.load_state_dict(best)
    return checks
