"""The precision in which networks are trained."""

import torch


def fast_products() -> torch.autocast:
    """bfloat16 matrix products where the processor has them. Elsewhere they take ten times as long as float32."""
    return torch.autocast("cpu", torch.bfloat16, enabled=bool(torch.cpu.get_capabilities().get("avx512_bf16")))
