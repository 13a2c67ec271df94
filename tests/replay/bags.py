"""The example bag, and other people's versions of it, written by the rosbags library."""

from contextlib import closing
from pathlib import Path

from rclpy.serialization import deserialize_message, serialize_message
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from sensor_msgs import msg

from robot_bringup.bags.reader import Bag
from robot_bringup.ros.replay.compressed import decompressed

EXAMPLE = Path(__file__).parents[2] / "examples" / "three_picks"
DEPTH, COLOR = "/depth_to_rgb/image_raw/compressedDepth", "/rgb/image_raw/compressed"
INFO, JOINTS = "/depth_to_rgb/camera_info", "/joint_states"
STORE = get_typestore(Stores.ROS2_HUMBLE)


def example(*topics):
    """For each topic, its type's name and its serialised messages."""
    with closing(Bag(EXAMPLE)) as bag:
        return {topic: (bag.types[topic], list(bag.messages(topic))) for topic in topics}


def raw_images(topic):
    return [
        decompressed(deserialize_message(m, msg.CompressedImage)) for m in example(topic)[topic][1]
    ]


def stored(messages):
    return f"sensor_msgs/msg/{type(messages[0]).__name__}", list(map(serialize_message, messages))


def write_bag(folder, topics, storage="MCAP", compression=None):
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin[storage])
    if compression:
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    with writer:
        for topic, (kind, messages) in topics.items():
            connection = writer.add_connection(topic, kind, typestore=STORE)
            for number, data in enumerate(messages):
                writer.write(connection, 10**9 * (1 + number), data)
    return folder
