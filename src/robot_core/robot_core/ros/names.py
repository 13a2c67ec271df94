"""Topic, service and action names that more than one node uses."""

OBSERVE = "/pickplay/observe"
PLAN_GRASPS = "/pickplay/plan_grasps"
PLAN_MOTION = "/pickplay/plan_motion"
ARM_STATE = "/pickplay/arm_state"
MOVE_ARM = "/pickplay/move_arm"
MOVE_HAND = "/pickplay/move_hand"
STOP = "/pickplay/stop"
STOPPED = "/pickplay/stopped"
GRASP_AND_DROP = "/pickplay/grasp_and_drop"

JOINT_STATES = "/joint_states"
GRIPPER = "/franka_gripper"
