"""Labelling grasp scenes by physics, in Python."""

from robot_bringup.bench.speed.timing import Job, timed
from robot_sim.grasp_labels import label_scene


def scenes(job: Job) -> list[float]:
    seconds = [timed(label_scene, (job.seed << 32) + n, [], None) for n in range(4 * job.scale + 1)]
    return seconds[1:]  # The first loads the kernels.
