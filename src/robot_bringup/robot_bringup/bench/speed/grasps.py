"""From a decoded frame to ranked grasps, in Python."""

from gdn_grasping.pipeline import plan_on_frame
from gdn_grasping.planner import GraspPlanner
from gdn_grasping.weights import Weights
from perception.observe import warm_up
from perception.segmenters import Segmenter, segmenter_named
from robot_bringup.bench.speed.timing import Job, timed
from robot_core.frames import load_frame


def by_depth(job: Job) -> list[float]:
    return _times(job, segmenter_named("depth"))


def by_fastsam(job: Job) -> list[float]:
    return _times(job, segmenter_named("fastsam", job.segmenter_weights))


def _times(job: Job, segmenter: Segmenter) -> list[float]:
    planner = GraspPlanner(Weights.load())
    planner.warm_up()
    warm_up(segmenter)
    frames = map(load_frame, job.frames())
    return [timed(plan_on_frame, planner, frame, None, None, 0, segmenter) for frame in frames]
