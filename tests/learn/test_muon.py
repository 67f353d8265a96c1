import pytest
import torch

from vtlive.learn.muon import Muon


@pytest.mark.parametrize("shape", [(24, 64), (64, 24)])
def test_muon_takes_the_steps_of_torchs_own_within_its_rounding(shape):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = (start.clone().requires_grad_() for _ in range(2))
    optimisers = (
        Muon([ours], 0.1),
        torch.optim.Muon([theirs], weight_decay=0.1, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
    )
    for gradient in torch.randn(4, *shape):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 0.05
            optimiser.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()
