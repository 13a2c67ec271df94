import numpy as np
import pytest

from robot_core.ros import geometry

cv_bridge = pytest.importorskip("cv_bridge", reason="the ROS wheels have no cv_bridge")
RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("encoding", "pixels"),
    [
        ("rgb8", RNG.integers(0, 256, (5, 7, 3), np.uint8)),
        ("bgr8", RNG.integers(0, 256, (5, 7, 3), np.uint8)),
        ("bgra8", RNG.integers(0, 256, (5, 7, 4), np.uint8)),
        ("mono8", RNG.integers(0, 256, (5, 7), np.uint8)),
        ("16UC1", RNG.integers(0, 65536, (5, 7), np.uint16)),
        ("32FC1", np.array([[0.5, np.nan], [np.inf, 1.25]], np.float32)),
    ],
)
def test_images_pass_both_ways_unchanged(encoding, pixels):
    bridge, ours = cv_bridge.CvBridge(), geometry.to_image(pixels, encoding)
    np.testing.assert_array_equal(bridge.imgmsg_to_cv2(ours), pixels)
    theirs = bridge.cv2_to_imgmsg(pixels, encoding)
    np.testing.assert_array_equal(geometry.from_image(theirs), pixels)
    assert theirs == ours
    if encoding.endswith("8"):
        np.testing.assert_array_equal(bridge.imgmsg_to_cv2(ours, "rgb8"), geometry.rgb_of(theirs))
