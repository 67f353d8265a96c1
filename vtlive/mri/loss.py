"""What the streaming models minimise: the paper's loss, and terms for what it lets slip."""

import torch
from torch import Tensor
from torch.nn.functional import relu, smooth_l1_loss

from vtlive.learn.networks.contact import to_line
from vtlive.learn.networks.decoder import Decoder
from vtlive.learn.networks.encoders import Encoder
from vtlive.mri.joined_sentences import JoinedSentences
from vtlive.mri.measures import VARIABLES, point_error
from vtlive.mri.shapes import SHAPES
from vtlive.tract import POINTS, TRACT_VARIABLES

_COLUMNS = [TRACT_VARIABLES.index(name) for name in VARIABLES]
_GAP_WEIGHTS = (1.0, 1.0, 1.3, 3.0)  # more for the variables that move less
_SPEAKING = {"tongue": 2.0, "upper-lip": 2.0, "lower-lip": 2.0, "soft-palate": 2.0}  # the others count once
_LINES, _GAPS, _BOUNDS = 2.0, 0.6, 0.7  # each term's weight beside the points'
_MARGIN = 0.15  # beyond a bound, so that the clamp makes contact and rest exact
_CORNERS = [round(at * (POINTS - 1) / 16) for at in range(17)]


def _bound_error(joined: JoinedSentences, raw: Tensor, frames: Tensor) -> Tensor:
    least, most = joined.least[frames], joined.most[frames]
    values = torch.cat([raw[..., SHAPES : SHAPES + least.shape[-1] - 1], raw[..., -1:]], -1)
    outside = relu(1 + _MARGIN - values) * least + relu(values - most + _MARGIN) * (most < 1)
    return (outside.square() + 0.3 * outside).sum(-1).mean()


def _line_error(contours: Tensor, targets: Tensor) -> Tensor:
    """The distance between the lines. Tracked points slide along a contour, and that is no error of shape."""
    some = slice(int(torch.randint(5, ())), None, 5)
    known = ~targets[:, :, 0, 0].isnan().flatten()
    one, other = contours.flatten(0, 1), targets.nan_to_num().flatten(0, 1)
    both = to_line(one[:, some], other[:, _CORNERS]) + to_line(other[:, some], one[:, _CORNERS])
    return (both.mean(1) * known).mean() / 2


def _gap_error(predicted_mm: Tensor, measured_mm: Tensor) -> Tensor:
    missed = torch.where((predicted_mm + measured_mm).isnan(), 0, predicted_mm - measured_mm)
    return smooth_l1_loss(missed * missed.new_tensor(_GAP_WEIGHTS), torch.zeros_like(missed), beta=4.0)


def streaming_loss(encoder: Encoder, decoder: Decoder, joined: JoinedSentences, raw: Tensor, frames: Tensor) -> Tensor:
    """Of raw outputs (T, streams, S + 1) that show the frames (T, streams), after contact is finished."""
    # Neighbouring frames say much the same, so geometry is spent on every other one.
    chosen = slice(int(torch.randint(2, ())), None, 2)
    contours, values, _ = decoder(encoder.states(raw[chosen].flatten(0, 1)))
    targets, variables = joined.contours[frames[chosen].flatten()], joined.variables[frames[chosen].flatten()]
    weights = raw.new_tensor([_SPEAKING.get(name, 1.0) for name in decoder.articulators])[:, None, None]
    total, count = point_error(contours[:, :, ::3] * weights, targets[:, :, ::3] * weights)
    return (
        total / count
        + _LINES * _line_error(contours * weights.sqrt(), targets * weights.sqrt())
        + _GAPS * _gap_error(values[:, _COLUMNS], variables)
        + _BOUNDS * _bound_error(joined, raw, frames)
    )
