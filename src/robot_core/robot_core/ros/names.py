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
SERVO = "/pickplay/servo"
SERVO_TARGET = "/pickplay/servo_target"
HAND = "/pickplay/hand"
FOLLOW_PROMPT = "/pickplay/follow_prompt"
PLANNED_PATH = "/pickplay/planned_path"
POLICY_TARGET = "/pickplay/policy_target"
CLOUD = "/pickplay/cloud"
GRASPS = "/pickplay/grasps"
PLANNED_GRASPS = "/pickplay/planned_grasps"
POLICY_STEP = "/pickplay/policy_step"
OBSERVE_FRAME = "/pickplay/observe_frame"
TRACK_HAND = "/pickplay/track_hand"
STEP_POLICY = "/pickplay/step_policy"
CLAIM_ARM = "/pickplay/claim_arm"
ALIVE = "/pickplay/alive"  # Then one of these roles.
COMMANDER, TASK, POLICY = "arm_commander", "grasp_and_drop", "policy"
PERCEPTION, GRASP_PLANNER, MOTION_PLANNER = "perception", "grasp_planner", "motion_planner"
RECORDED = "/recorded"  # Before the name of a command's topic, in a bag.

SIMULATOR = "simulator"  # A node.
JOINT_STATES = "/joint_states"
GRIPPER = "/franka_gripper"
CONTROLLER_MANAGER = "/controller_manager"
ERROR_RECOVERY = "/action_server/error_recovery"
SET_COLLISION_BEHAVIOR = "/service_server/set_full_collision_behavior"
SET_LOAD = "/service_server/set_load"
HARDWARE_COMPONENT = "FrankaHardwareInterface"
BROADCASTERS = "joint_state_broadcaster", "franka_robot_state_broadcaster"
EXTERNAL_WRENCH = "/franka_robot_state_broadcaster/external_wrench_in_base_frame"


def info_beside(image_topic: str) -> str:
    return image_topic.rpartition("/")[0] + "/camera_info"
