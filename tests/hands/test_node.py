"""The tracker's node as a process of its own, over DDS."""

import math
import time
from itertools import islice

import cv2
import numpy as np
from robot_interfaces.msg import HandState
from sensor_msgs.msg import Image

from perception.hands.smoothing import HALF_WINDOW_S
from robot_bringup.graph import NodeSpec
from robot_bringup.processes import NodeProcesses, private_domain
from robot_bringup.ros.operator import client_node
from robot_core.cell import DESK_CELL, load_cell
from robot_core.ros import geometry, names
from robot_core.stereo import save_stereo
from robot_core.video import read_video

TRAILING_FRAMES = math.ceil(HALF_WINDOW_S * 30)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_live_images_become_hand_states_without_a_backlog(clip, tmp_path):
    (cell_file := tmp_path / "desk.yaml").write_bytes(DESK_CELL.read_bytes())
    cell = load_cell(cell_file)
    save_stereo(clip[2], cell.cameras.calibration)
    images = [
        [geometry.to_image(cv2.resize(rgb, (360, 360)), "rgb8") for _, rgb in frames]
        for frames in (islice(read_video(path), 30, 90) for path in clip[:2])
    ]
    nodes = [NodeSpec("hand_tracker", "perception.ros.hand_node", {"cell": str(cell_file)})]
    with private_domain(), NodeProcesses(nodes), client_node("test") as node:
        states = []
        node.create_subscription(HandState, names.HAND, states.append, 1000)
        topics = cell.cameras.left.topic, cell.cameras.right.topic
        cameras = [node.create_publisher(Image, topic, 2) for topic in topics]
        wait_for(lambda: all(camera.get_subscription_count() for camera in cameras))
        wait_for(lambda: node.count_publishers(names.HAND))

        def stamps():
            return np.array([geometry.seconds(state.header.stamp) for state in states])

        def send(number, stamp):
            for camera, side, skew in zip(cameras, images, (0, 0.008), strict=True):
                image = side[number % 60]
                image.header.stamp = geometry.to_time(stamp + skew)
                camera.publish(image)

        def play(start, count):
            """A 30 Hz camera by its stamps, but at the node's pace, however busy the machine is."""
            for number in range(count):
                send(number, stamp := start + number / 30)
                answer = stamp - TRAILING_FRAMES / 30
                deadline = time.monotonic() + (0.25 if number < TRAILING_FRAMES else 2)
                while not (abs(stamps() - answer) < 0.001).any() and time.monotonic() < deadline:
                    time.sleep(0.005)

        play(100, 60)
        tracked = [state for state in states if state.tracked]
        assert len(tracked) >= 50
        assert np.median(np.diff(stamps())) < 1.01 / 30
        assert np.median([state.reprojection_px for state in tracked]) < 2
        assert tracked[0].header.frame_id == cell.arm.base_frame

        # The clock starts again, and frames come far faster than they can be tracked.
        states.clear()
        for number in range(210):
            send(number, 10 + number / 30)
            time.sleep(0.001)
        play(17, 20)
        assert 17.3 < stamps()[-1] < 18
        assert (stamps() < 17).sum() < 150
