# How a request ended.
uint8 OK=0
uint8 CANCELLED=1           # By the caller.
uint8 STOPPED=2             # By the stop service, or because a node is shutting down.
uint8 BUSY=3                # Another goal is under way.
uint8 INVALID_GOAL=4
uint8 NODE_UNAVAILABLE=5    # A node that the request needs did not answer.
uint8 INTERNAL_ERROR=6
uint8 CAMERA_TIMEOUT=10
uint8 BAD_FRAME=11          # Malformed images, no depth, or no table in view.
uint8 NO_TRANSFORM=12
uint8 NO_OBJECT=13
uint8 NO_GRASP=14           # The message counts the rejected candidates by cause.
uint8 UNREACHABLE=20
uint8 UNSAFE_TRAJECTORY=21
uint8 JOINT_STATES_STALE=22
uint8 TRACKING_ERROR=23     # The arm did not follow its command.
uint8 HAND_FAILED=24
uint8 EMPTY_HAND=25
uint8 DROPPED=26
uint8 ARM_HALTED=27         # A reflex has switched the controller off; the operator must recover it.
uint8 WRONG_CELL=30         # The weights were trained in another cell.
uint8 NO_PROGRESS=31        # The arm did not get on with the prompt.
uint8 BAD_ACTION=32         # A model gave numbers that are not finite.

uint8 code
string message
