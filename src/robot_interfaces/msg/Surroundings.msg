# What a motion must respect besides the fixed cell. Points are x, y, z in the base frame.
geometry_msgs/Pose base_from_table
float32[] obstacles         # Nothing may touch these.
float32[] touchable         # Only the hand and what it holds may touch these.
float64 opening             # Between the fingers, in metres.
geometry_msgs/Pose tcp_from_held
float64[3] held_size        # Of the box around the held object; zeros when there is none.
