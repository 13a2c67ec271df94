# The cell around the arm. Lengths are in metres and angles in radians, in the arm's base frame.
format_version: 1
robot: fr3  # Or panda.

# Its top is only a first guess: perception measures it in every frame.
table: {center: [0.35, 0.0, -0.025], size: [1.3, 1.6, 0.05]}
# True if its top is parallel to the arm's base to a tenth of a degree, as when the arm is bolted
# to it. A small tilt in what the camera sees is then corrected, as an error of calibration.
table_is_level: true

# The open box that objects are dropped into, by its outside.
box: {center: [0.38, 0.52, 0.07], size: [0.46, 0.36, 0.14]}

# Objects are picked only here. Obstacles count wherever they are.
workspace: {center: [0.52, -0.07, 0.15], size: [0.56, 0.72, 0.9]}

# Volumes that the arm must never enter, each with center, size and optionally yaw.
keep_out:
  - {center: [1.16, 0.0, 0.36], size: [0.14, 0.16, 0.8]}  # The camera on its stand.

# Boxes around hardware that is mounted on the hand, in the frame of the tool centre point.
hand_mounted: []
# Its mass in kilograms, and its centre in that frame.
payload: {mass: 0, center: [0, 0, 0]}

# The arm's reflex trips at this many newtons along any axis, from 10 to 100.
reflex_force: 100

# The share of the arm's speed limits that planned motions use, above 0 and at most 0.8.
# On hardware, the launch's `speed` argument caps it.
speed: 0.5

cameras:
  depth:
    # Or in place of the topics, for the maker's own driver: `preset: realsense` or `azure_kinect`.
    color_topic: /rgb/image_raw
    depth_topic: /depth_to_rgb/image_raw
    info_topic: /depth_to_rgb/camera_info
    # From `pickplay calibrate hand-eye`, beside this file. Hardware does not start without it.
    # calibration: hand_eye.json
    # Where the simulator puts it. Nodes take the pose from /tf_static.
    position: [1.14, 0.0, 0.72]
    looks_at: [0.48, 0.06, 0.05]
