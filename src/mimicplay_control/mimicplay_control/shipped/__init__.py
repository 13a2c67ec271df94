"""Weights for the simulated desk, and a person's prompt for each of its tasks."""

from pathlib import Path

SHIPPED_PROMPTS = Path(__file__).parent
SHIPPED_WEIGHTS = SHIPPED_PROMPTS / "mimicplay.safetensors"
DEFAULT_TASK = "tidy"


def shipped_prompt(task: str) -> Path:
    return SHIPPED_PROMPTS / f"{task}.mp4"


def name_of(prompt: Path) -> str:
    """A shipped prompt goes by its task, which means the same on every computer."""
    prompt = prompt.resolve()
    return prompt.stem if prompt.parent == SHIPPED_PROMPTS.resolve() else str(prompt)


def prompt_named(name: str) -> Path:
    is_shipped = name.isalpha() and not Path(name).exists() and shipped_prompt(name).exists()
    return shipped_prompt(name) if is_shipped else Path(name).expanduser()
