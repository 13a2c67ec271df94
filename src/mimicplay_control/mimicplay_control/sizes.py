"""The networks' sizes, and the parts of the method that can be left out to compare it."""

from dataclasses import dataclass

from mimicplay_control.encoders import EncoderSize

_SIDE, _WRIST = EncoderSize((96, 72), 1, 32, 48), EncoderSize((68, 52), 2, 48, 96)


@dataclass(frozen=True)
class PlannerSize:
    encoder: EncoderSize = _SIDE
    width: int = 256  # Of the MLP, whose last layer is the latent plan.
    modes: int = 5


@dataclass(frozen=True)
class PolicySize:
    wrist: EncoderSize | None = _WRIST
    plan: int = 64  # These and the wrist's features make a token.
    pose: int = 64
    layers: int = 2
    heads: int = 4
    context: int = 3
    stride: int = 3  # Steps from one token to the next.
    chunk: int = 4  # Actions predicted at each step.
    modes: int = 5


PRESETS = {
    "small": (PlannerSize(), PolicySize()),
    "reference": (
        PlannerSize(EncoderSize((84, 84), 4, 0, 64), 400),
        PolicySize(EncoderSize((84, 84), 4, 0, 128), 400, 128, 4, 4, 10, 1),
    ),
}
