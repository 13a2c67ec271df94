import numpy as np
import pytest
from hypothesis import given
from robot_interfaces.action import GraspAndDrop
from robot_interfaces.msg import Status
from sensor_msgs.msg import Image

from gdn_grasping.task import Phase
from robot_core.errors import Code, InputError
from robot_core.ros import geometry
from staging import rigid_poses


def constants(message_type):
    return {name: getattr(message_type, name) for name in vars(message_type) if name.isupper()}


def test_codes_and_phases_are_those_of_the_interfaces():
    assert {code.name: code.value for code in Code}.items() <= constants(Status).items()
    assert {phase.name: phase.value for phase in Phase}.items() <= constants(
        GraspAndDrop.Feedback
    ).items()


@given(rigid_poses)
def test_a_pose_survives_its_message(pose):
    np.testing.assert_allclose(geometry.from_pose(geometry.to_pose(pose)), pose, atol=1e-12)


def test_padded_big_endian_rows_are_decoded():
    rows = np.array([[1, 2, 999], [3, 258, 999]], ">u2")
    image = Image(height=2, width=2, encoding="16UC1", is_bigendian=1, step=6, data=rows.tobytes())
    assert geometry.from_image(image).tolist() == [[1, 2], [3, 258]]


def test_a_short_image_is_refused():
    with pytest.raises(InputError, match="cannot have 3 bytes"):
        geometry.from_image(Image(height=2, width=2, encoding="16UC1", step=4, data=b"abc"))
