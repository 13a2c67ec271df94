"""The networks' sizes, and the parts of the method that can be left out to compare it."""

from dataclasses import dataclass

PATH_POINTS, PATH_SPACING_M = 10, 0.04
UNIT_M = 0.1  # The networks' unit of length.


@dataclass(frozen=True)
class EncoderSize:
    image: tuple[int, int]  # Width and height.
    margin: int  # Pixels on each side, for random crops.
    channels: int  # 0 is ResNet-18.
    features: int

    @property
    def cropped_shape(self) -> tuple[int, int, int]:
        width, height = self.image
        return height - 2 * self.margin, width - 2 * self.margin, 3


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
