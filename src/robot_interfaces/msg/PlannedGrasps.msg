# One answer of the grasp planner, with all that is needed to ask again.
std_msgs/Header header      # The image's time, and the base frame.
uint32 seed
geometry_msgs/Pose[] failed
Grasp[] grasps              # Best first.
