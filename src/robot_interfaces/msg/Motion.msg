# From rest to rest, with positions and velocities at every point.
trajectory_msgs/JointTrajectory trajectory
Surroundings surroundings
