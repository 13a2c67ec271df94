"""A node whose networks give NaN from one SIGUSR1 to the next. Its `node` parameter names it."""

import json
import runpy
import signal
import sys

import numpy as np
from onnxruntime import InferenceSession

run, is_broken = InferenceSession.run, False


def toggle(*_):
    global is_broken
    is_broken = not is_broken


def spoiled(*arguments):
    return [np.nan * output if is_broken else output for output in run(*arguments)]


if __name__ == "__main__":
    signal.signal(signal.SIGUSR1, toggle)
    InferenceSession.run = spoiled
    [module] = [json.loads(word[6:]) for word in sys.argv if word.startswith("node:=")]
    runpy.run_module(module, run_name="__main__")
