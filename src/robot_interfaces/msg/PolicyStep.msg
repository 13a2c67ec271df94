# One step of the policy, with all that is needed to take it again.
string prompt               # A shipped task's name, or a path.
bool by_clock
uint32 number               # From 0 in each goal.
bool after_pause            # The step before was skipped, for a stale input.
string[] views
builtin_interfaces/Time[] image_stamps
builtin_interfaces/Time joint_stamp
ServoTarget target
float64 progress
float64 goal_time           # Seconds into the prompt.
