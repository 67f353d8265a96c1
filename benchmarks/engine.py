"""The phoneme model beside the paper's network in torch, on one core, in one run. Needs the `train` extra."""

import time

import numpy as np
import torch

from vtlive.daemon.wire import encode_frame
from vtlive.engine import PhoneStream, load_model, replay_phones
from vtlive.mri.ribeiro import PaperNetwork
from vtlive.phones import INVENTORIES, parse_phone
from vtlive.phones.segment import TimedPhone

ROUNDS = 9


def live(model, symbols):
    """Phones arrive one at a time, a lookahead early; each frame is its own model call and its own message."""
    stream = PhoneStream(model)
    for symbol in symbols:
        stream.push([TimedPhone(parse_phone(symbol, "ipa", "en"), 90)])
        while stream.ready:
            encode_frame("stream", stream.take(1))
    return stream.index


def replay(model, symbols):
    phones = [TimedPhone(parse_phone(symbol, "ipa", "en"), 90) for symbol in symbols]
    return sum(len(frames) for frames in replay_phones(model, phones))


@torch.inference_mode()
def paper(network, frames, sentences, calls, kept):
    phones = torch.randint(network.embed.num_embeddings, (frames, sentences))
    for _ in range(calls):
        network(phones)
    return calls * kept


def main():
    torch.set_num_threads(1)
    model, network = load_model("phonemes"), PaperNetwork(INVENTORIES["en"], np.zeros((11, 50, 2), np.float32)).eval()
    symbols = [str(symbol) for symbol in np.random.default_rng(0).choice(INVENTORIES["en"], 1200)]
    jobs = {
        "vtlive, live": lambda: live(model, symbols[:300]),
        "paper, 7-frame window": lambda: paper(network, 7, 1, 100, 1),
        "vtlive, replay": lambda: replay(model, symbols),
        **{
            f"paper, batch of {n} × {t}": lambda t=t, n=n: paper(network, t, n, 2400 // (t * n), t * n)
            for t, n in ((300, 1), (150, 4), (150, 16))
        },
    }
    costs = {name: [] for name in jobs}
    for _ in range(ROUNDS):  # in turn, so that both sides meet the same machine
        for name, job in jobs.items():
            began = time.thread_time()
            frames = job()
            costs[name].append((time.thread_time() - began) / frames * 1e6)
    cost = {name: float(np.median(each)) for name, each in costs.items()}
    print(f"The paper's network has {sum(weights.numel() for weights in network.parameters()):,} parameters")
    for name, microseconds in cost.items():
        print(f"{name:28}{microseconds:8.1f} µs a frame")
    best_batch = min(value for name, value in cost.items() if "batch" in name)
    print(f"live: {cost['paper, 7-frame window'] / cost['vtlive, live']:.1f} times faster")
    print(f"replay: {best_batch / cost['vtlive, replay']:.1f} times faster than the paper's best batch")


if __name__ == "__main__":
    main()
