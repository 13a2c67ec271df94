"""The cell in MuJoCo: a driver for the ROS graph, and the physics that labels grasps."""

import os

# Cameras render off screen, with or without a display or a GPU.
os.environ.setdefault("MUJOCO_GL", "egl")
