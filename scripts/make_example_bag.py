"""Cut a recording of the grasp demo down to the frames that were grasped from, and compress them.

pickplay demo --objects 3 --seed 1001 --headless --record WHOLE
python scripts/make_example_bag.py WHOLE examples/three_picks
"""

import sys
from array import array
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
from rclpy.serialization import serialize_message
from robot_interfaces.msg import PlannedGrasps
from sensor_msgs.msg import CameraInfo, CompressedImage, JointState
from tf2_msgs.msg import TFMessage

from robot_bringup.bags.reader import Bag
from robot_bringup.bags.writer import BagWriter
from robot_bringup.ros.definitions import add_topic
from robot_bringup.ros.replay.tracks import Track, messages_on
from robot_core.cell import load_cell
from robot_core.ros import geometry, names
from robot_core.ros.transforms import TF_STATIC


def compressed(image: Any) -> CompressedImage:
    if image.encoding == "16UC1":
        png = cv2.imencode(".png", geometry.from_image(image), [cv2.IMWRITE_PNG_COMPRESSION, 9])[1]
        named, data = "16UC1; compressedDepth png", bytes(12) + png.tobytes()
    else:
        jpeg = cv2.imencode(".jpg", geometry.rgb_of(image)[..., ::-1])[1]
        named, data = "bgr8; jpeg compressed bgr8", jpeg.tobytes()
    return CompressedImage(header=image.header, format=named, data=array("B", data))


if __name__ == "__main__":
    camera = load_cell().cameras.depth
    stored = {
        camera.depth_topic: (f"{camera.depth_topic}/compressedDepth", CompressedImage),
        camera.color_topic: (f"{camera.color_topic}/compressed", CompressedImage),
        camera.info_topic: (camera.info_topic, CameraInfo),
        names.JOINT_STATES: (names.JOINT_STATES, JointState),
    }
    with closing(Bag(Path(sys.argv[1]))) as bag, closing(BagWriter(Path(sys.argv[2]))) as writer:
        for topic, kind in [*stored.values(), (names.PLANNED_GRASPS, PlannedGrasps)]:
            add_topic(writer, topic, kind)
        add_topic(writer, TF_STATIC, TFMessage, latched=True)
        tracks = {topic: Track(bag, str(topic)) for topic in stored}
        for plan in messages_on(bag, names.PLANNED_GRASPS, PlannedGrasps):
            time = geometry.seconds(plan.header.stamp)
            writer.write(TF_STATIC, time_ns := round(time * 1e9), next(bag.messages(TF_STATIC)))
            for source, (topic, kind) in stored.items():
                message = tracks[source].nearest(time, 0.05)
                message = compressed(message) if kind is CompressedImage else message
                writer.write(topic, time_ns, serialize_message(message))
            writer.write(names.PLANNED_GRASPS, time_ns, serialize_message(plan))
