# What stands on the table. Points are in the table's frame, whose z is the height above it.
std_msgs/Header header      # The image's time, and the base frame.
geometry_msgs/Pose base_from_table
float32[] points            # x, y, z of each point
int32[] labels              # For each point: an object's id from 1, or 0 for an obstacle.
geometry_msgs/Point viewpoint
string remark               # Why something in view is not among the objects.
