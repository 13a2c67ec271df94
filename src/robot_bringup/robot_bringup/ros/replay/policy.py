"""The views and joint states through the policy."""

from collections.abc import Iterator
from itertools import chain, dropwhile

from robot_interfaces.msg import PolicyStep
from robot_interfaces.srv import StepPolicy
from sensor_msgs.msg import JointState

from robot_bringup.replay.results import SAME_TIME_S, Result
from robot_bringup.ros.replay.source import Source, bad_frames_noted, pose_fields, succeeded
from robot_bringup.ros.replay.tracks import Track, messages_on
from robot_bringup.ros.sessions import Session
from robot_core.episodes import RATE_HZ
from robot_core.errors import Code, InputError, PickplayError
from robot_core.ros import geometry, names


class PolicyReplay:
    """A step that the bag records is taken again on the very same inputs."""

    def __init__(self, source: Source, prompt: str | None) -> None:
        self.source, self._prompt = source, prompt
        views = ["left", "right"] + ["wrist"] * bool(source.topics.find("wrist"))
        self._views, self._joints = {v: source.track(v) for v in views}, source.track("joints")
        tracks = self._views | {"joints": self._joints}
        self._starts = {name: track.next_stamp or 0.0 for name, track in tracks.items()}
        if not (prompt or next(self._recorded_steps(), None)):
            raise InputError("the bag records no step of the policy, so give --prompt")

    def recorded(self) -> Iterator[Result]:
        return map(_result, self._recorded_steps())

    def run(self, session: Session) -> Iterator[Result]:
        step_policy = session.service(StepPolicy, names.STEP_POLICY)
        taken, paused, has_ended, recorded = 0, False, False, self._recorded_steps()
        steps = chain([first], recorded) if (first := next(recorded, None)) else self._ticks()
        for step in self.source.chosen(steps, _time_of):
            if step.number == 0:
                taken, has_ended = 0, False
            if has_ended and not first:
                return
            result = Result(job="policy", time=_time_of(step))
            with bad_frames_noted(result):
                request = self._request(step, taken, paused or step.after_pause)
                reply = step_policy(request)
                if reply.status.code == Code.INVALID_GOAL:
                    raise PickplayError(reply.status.message)
                if succeeded(reply, result):
                    result, taken = _result(reply.step), taken + 1
                has_ended = reply.finished or reply.status.code == Code.NO_PROGRESS
            paused = result.status != Code.OK.name
            yield result

    def _recorded_steps(self) -> Iterator[PolicyStep]:
        """The policy can start before the recorder has its inputs; those steps are left out."""
        steps = messages_on(self.source.bag, names.POLICY_STEP, PolicyStep)
        return dropwhile(self._precedes_its_inputs, steps)

    def _precedes_its_inputs(self, step: PolicyStep) -> bool:
        used = zip([*step.views, "joints"], [*step.image_stamps, step.joint_stamp], strict=True)
        return any(
            geometry.seconds(stamp) < self._starts.get(name, 0.0) - SAME_TIME_S
            for name, stamp in used
        )

    def _ticks(self) -> Iterator[PolicyStep]:
        """At 20 Hz, from when every input has started, and for as long as joint states come."""
        due, number = max(self._starts.values()), 0
        for stamp in Track(self.source.bag, self._joints.topic).stamps():
            due = max(due, stamp - 1)
            while due <= stamp:
                step, now = PolicyStep(number=number), geometry.to_time(due)
                step.target.header.stamp = step.joint_stamp = now
                yield step
                due, number = due + 1 / RATE_HZ, number + 1

    def _request(self, step: PolicyStep, number: int, after_pause: bool) -> StepPolicy.Request:
        now, stamps = (
            step.target.header.stamp,
            dict(zip(step.views, step.image_stamps, strict=True)),
        )
        images = {
            view: image
            for view, track in self._views.items()
            if (image := track.newest(geometry.seconds(stamps.get(view, now))))
        }
        return StepPolicy.Request(
            prompt=self._prompt or step.prompt,
            by_clock=step.by_clock,
            number=number,
            after_pause=after_pause,
            time=now,
            views=list(images),
            images=list(images.values()),
            joints=self._joints.newest(geometry.seconds(step.joint_stamp)) or JointState(),
        )


def _time_of(step: PolicyStep) -> float:
    return geometry.stamp_of(step.target)


def _result(step: PolicyStep) -> Result:
    return Result(
        job="policy",
        time=_time_of(step),
        grip=step.target.grip,
        progress=round(step.progress, 4),
        **pose_fields(step.target.pose),
    )
