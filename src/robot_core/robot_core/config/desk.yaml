# A desk to play at. Lengths are in metres and angles in radians, in the arm's base frame.
format_version: 1
robot: fr3

table: {center: [0.35, 0.0, -0.025], size: [1.3, 1.6, 0.05]}

# The servo keeps the tool centre point in here.
workspace: {center: [0.51, -0.03, 0.215], size: [0.54, 0.98, 0.4]}

# Volumes that the arm must never enter, each with center, size and optionally yaw.
keep_out:
  - {center: [1.05, 0.0, 0.4], size: [0.14, 1.0, 0.8]}  # The two cameras on their stands.

# Boxes around hardware that is mounted on the hand, in the frame of the tool centre point.
hand_mounted:
  - {center: [0.055, 0.0, -0.075], size: [0.06, 0.04, 0.03]}  # The wrist camera.
# Its mass in kilograms, and its centre in that frame.
payload: {mass: 0.05, center: [0.055, 0.0, -0.075]}

# The arm's reflex trips at this many newtons along any axis, from 10 to 100.
reflex_force: 100

# The share of the joints' speed limits that any motion uses, above 0 and at most 0.8.
speed: 0.5

# The hand's speed and turn rate, how far a target may lead it, and the force that backs it off.
servo: {speed: 0.25, turn_rate: 1.0, lead: 0.05, force: 20}

# For a USB camera add `device: /dev/v4l/by-id/...`, and optionally size, exposure and focus.
cameras:
  left: {topic: /left/image_raw}
  right: {topic: /right/image_raw}
  wrist: {topic: /wrist/image_raw}  # Optional.
  # From `pickplay calibrate stereo`, beside this file. The simulator puts its cameras there.
  calibration: desk_stereo.json
