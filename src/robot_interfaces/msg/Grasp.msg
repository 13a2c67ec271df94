geometry_msgs/Pose pose     # The tool centre point: +z approaches, the fingers slide along y.
float64 width               # The opening to approach with, in metres.
float64 score               # The estimated chance of success.
int32 object_id
