# A person's hand in the arm's base frame, at the time in the header.
std_msgs/Header header
bool tracked                # False in a gap, where every number below is NaN.
geometry_msgs/Point palm
geometry_msgs/Point pinch   # Midway between the tips of the thumb and the index finger.
float64 opening             # The distance between those tips, in metres.
float64 reprojection_px
