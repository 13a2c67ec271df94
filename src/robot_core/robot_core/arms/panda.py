"""The Franka Panda. Its kinematics are the FR3's, and it borrows the FR3's link shapes."""

from dataclasses import replace

from robot_core.arms import fr3

ARM = replace(
    fr3.ARM,
    prefix="panda",
    max_acceleration=(15.0, 7.5, 10.0, 12.5, 15.0, 20.0, 20.0),
    joint_limits=(
        (-2.8973, 2.8973, 2.175),
        (-1.7628, 1.7628, 2.175),
        (-2.8973, 2.8973, 2.175),
        (-3.0718, -0.0698, 2.175),
        (-2.8973, 2.8973, 2.61),
        (-0.0175, 3.7525, 2.61),
        (-2.8973, 2.8973, 2.61),
    ),
    has_driver=False,
)
