# Which object is meant.
uint8 ANY=0
uint8 OBJECT_ID=1
uint8 PIXEL=2
uint8 MASK=3
uint8 POINT=4
uint8 BOX=5

uint8 kind
int32 object_id             # As in the scene that perception last returned.
int32[2] pixel              # Column and row in the depth image.
sensor_msgs/Image mask      # mono8, of the depth image's size; not zero on the object.
geometry_msgs/Point point   # On or near the object, in the base frame.
int32[4] box                # Left, top, right and bottom in the depth image, around the object.
