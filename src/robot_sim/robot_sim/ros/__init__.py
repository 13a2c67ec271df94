"""The only part of this package that imports ROS."""

# The truth about the objects, as JSON. Only evaluation may call this.
REPORT = "/simulator/report"
