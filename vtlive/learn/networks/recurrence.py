"""A GRU's pass for training on a CPU, where torch's own spends most of its time on a small gradient at every step."""

from typing import Any

import torch
from torch import Tensor, nn


class _Layer(torch.autograd.Function):
    """One layer over time, from its inputs' share of the gates. The weights' gradient is one product at the end."""

    @staticmethod
    def forward(context: Any, driven: Tensor, hidden: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        steps, units = len(driven), hidden.shape[1]
        outputs = driven.new_empty(steps + 1, *hidden.shape)
        gates, recalled, news = (
            driven.new_empty(steps, len(hidden), 2 * units),
            *driven.new_empty(2, steps, *hidden.shape),
        )
        outputs[0], state, transposed = hidden, hidden.float(), weight.T.contiguous()
        for step in range(steps):
            echo = torch.addmm(bias, outputs[step], transposed)
            torch.sigmoid(driven[step, :, : 2 * units] + echo[:, : 2 * units], out=gates[step])
            recalled[step] = echo[:, 2 * units :]
            torch.tanh(
                torch.addcmul(driven[step, :, 2 * units :], gates[step, :, :units], recalled[step]), out=news[step]
            )
            state = torch.lerp(news[step].float(), state, gates[step, :, units:].float())  # slow change needs float32
            outputs[step + 1] = state
        context.save_for_backward(outputs, gates, recalled, news, weight)
        return outputs[1:]

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        outputs, gates, recalled, news, weight = context.saved_tensors
        steps, streams, units = news.shape
        of_echo, of_new = news.new_empty(steps, streams, 3 * units), torch.empty_like(news)
        carried = torch.zeros_like(news[0])
        for step in reversed(range(steps)):
            total, reset, keep = gradients[0][step] + carried, gates[step, :, :units], gates[step, :, units:]
            kept = total * keep
            torch.ops.aten.tanh_backward(total - kept, news[step], grad_input=of_new[step])
            of_gates = torch.cat([of_new[step] * recalled[step], total * (outputs[step] - news[step])], 1)
            of_echo[step, :, : 2 * units] = torch.ops.aten.sigmoid_backward(of_gates, gates[step])
            torch.mul(of_new[step], reset, out=of_echo[step, :, 2 * units :])
            carried = torch.addmm(kept, of_echo[step], weight)
        flat = of_echo.flatten(0, 1)
        of_weight, of_bias = flat.T @ outputs[:-1].flatten(0, 1), flat.sum(0)
        of_echo[..., 2 * units :] = of_new
        return of_echo, None, of_weight, of_bias


def run_gru(gru: nn.GRU, inputs: Tensor, hidden: Tensor | None) -> tuple[Tensor, Tensor]:
    """The same as `gru(inputs, hidden)`, for a one-way GRU whose starting state needs no gradient."""
    if not gru.training or inputs.device.type != "cpu":
        return gru(inputs, hidden)
    lasts = []
    for layer in range(gru.num_layers):
        weight, recurrent, bias, recurrent_bias = gru.all_weights[layer]
        driven = nn.functional.linear(inputs, weight, bias)  # bfloat16 under autocast
        start = torch.zeros(inputs.shape[1], gru.hidden_size) if hidden is None else hidden[layer]
        inputs = _Layer.apply(driven, start.detach(), recurrent.to(driven.dtype), recurrent_bias.to(driven.dtype))
        lasts.append(inputs[-1])
    return inputs, torch.stack(lasts).float()


def fast_products() -> torch.autocast:
    """bfloat16 matrix products where the processor has them: they more than halve the time of training."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu._is_avx512_bf16_supported())
