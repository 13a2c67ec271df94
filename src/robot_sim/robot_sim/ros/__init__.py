"""The only part of this package that imports ROS."""

# The truth about the objects, as JSON. Only evaluation may call this.
REPORT = "/simulator/report"
RESET = "/simulator/reset"
# The scripted operator's targets, as a phone or a VR controller would publish them.
OPERATOR_POSE, OPERATOR_GRIP = "/operator/pose", "/operator/grip"
