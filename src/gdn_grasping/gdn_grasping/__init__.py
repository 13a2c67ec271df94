"""Grasp Diffusion Network: grasps from a partial cloud, and the task that carries them out."""
