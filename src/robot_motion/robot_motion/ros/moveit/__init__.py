"""The MoveIt motion planner, through moveit_py."""
