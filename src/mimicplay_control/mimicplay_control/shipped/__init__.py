"""Weights for the simulated desk, and a person's prompt for each of its tasks."""

from pathlib import Path

SHIPPED_PROMPTS = Path(__file__).parent
SHIPPED_WEIGHTS = SHIPPED_PROMPTS / "mimicplay.safetensors"
DEFAULT_TASK = "tidy"


def shipped_prompt(task: str) -> Path:
    return SHIPPED_PROMPTS / f"{task}.mp4"
