# Where the tool centre point should go, in the arm's base frame. Send one every 50 ms.
std_msgs/Header header      # The arm holds once the stamp is 0.15 s old.
string source               # Only the source of the Servo goal under way is followed.
geometry_msgs/Pose pose
bool grip                   # Close the hand and squeeze, or else open it.
