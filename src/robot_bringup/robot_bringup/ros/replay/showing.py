"""A replay for someone who is watching it in the live view."""

import time
from collections.abc import Iterator

from sensor_msgs.msg import JointState

from robot_bringup.replay.results import Result
from robot_bringup.ros.replay.source import Source
from robot_bringup.ros.sessions import Session
from robot_core.ros import names

_LONGEST_PAUSE_S = 2.0


def shown(results: Iterator[Result], source: Source, session: Session) -> Iterator[Result]:
    """No faster than real time, with the arm where it was, and left standing at the end."""
    arm = session.node.create_publisher(JointState, names.RECORDED + names.JOINT_STATES, 1)
    joints, lead = source.optional_track("joints"), None
    for result in results:
        if state := joints and joints.newest(result.time):
            arm.publish(state)
        yield result
        if lead is not None:
            time.sleep(min(max(result.time - lead - time.monotonic(), 0), _LONGEST_PAUSE_S))
        lead = result.time - time.monotonic()
    source.say("That was the last frame. Ctrl-C closes the view.")
    while not session.interrupted.wait(0.2):
        session.processes.raise_if_ended()
