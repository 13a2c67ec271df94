"""Teleoperation and recording from the live topics, one 20 Hz step at a time."""

from collections.abc import Callable
from contextlib import ExitStack

from robot_interfaces.msg import HandState

from mimicplay_control.recording import Recording
from mimicplay_control.ros.live_senses import STALE, LiveSenses
from mimicplay_control.ros.servo_link import ServoLink
from mimicplay_control.takes import Takes
from mimicplay_control.teleop.keyboard import Keyboard
from mimicplay_control.teleop.pilot import Pilot
from robot_core.cell import Cell
from robot_core.errors import Code, RobotError
from robot_core.hand_track import HandSample
from robot_core.ros import geometry, names
from robot_core.ros.node import PickplayNode


class Collection:
    """With a pilot it drives and records the arm; without one it records a person's hand."""

    def __init__(
        self, node: PickplayNode, cell: Cell, takes: Takes, pilot: Pilot | None, keyboard: Keyboard
    ) -> None:
        self._node, self._takes, self._pilot, self._keyboard = node, takes, pilot, keyboard
        views = cell.cameras.color_topics if takes.records else {}
        self._live = LiveSenses(node, cell, [view for view in views if pilot or view != "wrist"])
        self._link = ServoLink(node, cell.arm) if pilot else None
        self._hears_tracker = False
        if not pilot:
            node.create_subscription(HandState, names.HAND, self._receive_hand, 30)

    def run(self, keys: Callable[[], str], interrupt: Callable[[], None]) -> None:
        """Until the takes are done. Whatever ends it, the episode under way is dealt with."""
        self._live.first(self._live.senses if self._pilot else self._tracked_views, interrupt)
        with ExitStack() as stack:
            stack.callback(self._takes.close)
            if self._link:
                stack.enter_context(self._link.engaged())
            self._takes.greet()
            for _ in self._live.ticks():
                interrupt()
                for key in keys():
                    self._keyboard.press(self._node.now(), key)
                    self._takes.press(key)
                if self._takes.done:
                    return
                try:
                    self._step(self._takes.recording)
                except RobotError as error:
                    if error.code not in STALE or (self._link and self._link.has_ended):
                        raise
                    if self._link:
                        self._link.hold()
                    self._takes.interrupt(str(error))
                self._takes.tick()

    def _tracked_views(self) -> None:
        self._live.views()
        if not self._hears_tracker:
            raise RobotError(Code.NODE_UNAVAILABLE, f"the hand tracker is silent on {names.HAND}")

    def _step(self, recording: Recording | None) -> None:
        if not (self._pilot and self._link):
            views = self._live.views()
            if recording:
                recording.add_person(views)
            return
        self._link.raise_if_ended()
        senses = self._live.senses()
        action, target = self._pilot.steer(senses.time, senses.base_from_tcp, senses.opening)
        self._link.send(target)
        # A policy that is shown the operator's pauses learns to stand still.
        if recording and (self._pilot.is_driven or recording.fingers_move(senses.opening)):
            recording.add_robot(senses, action)

    def _receive_hand(self, message: HandState) -> None:
        self._hears_tracker = True
        if recording := self._takes.recording:
            places = geometry.xyz(message.palm), geometry.xyz(message.pinch)
            stamp = geometry.stamp_of(message)
            recording.hand.append(
                HandSample(stamp, *places, message.opening, message.reprojection_px)
            )
