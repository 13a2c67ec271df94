# docker compose run --rm simulation, or with ROBOT_IP and CELL (a folder) set: run --rm arm
x-image: &image
  image: pickplay
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      BASE: ${BASE:-ros:jazzy-ros-base}
      UNDERLAY: ${UNDERLAY:-/opt/ros/jazzy/setup.bash}
      ACCEPT_KINECT_EULA: ${ACCEPT_KINECT_EULA:-no}
      EXTRA_LIBRARIES: ${EXTRA_LIBRARIES:-}
  # The nodes brake the arm on Ctrl-C, and need time for it.
  stop_signal: SIGINT
  stop_grace_period: 20s
  shm_size: 1gb

services:
  simulation:
    <<: *image
    network_mode: none

  arm:
    <<: *image
    profiles: [arm]
    command:
      - ros2
      - launch
      - robot_bringup
      - grasp_and_drop.launch.py
      - hardware:=true
      - robot_ip:=${ROBOT_IP:-}
      - cell:=/cell/cell.yaml
      - segmenter_weights:=/cell/FastSAM-s.pt
    network_mode: host
    ipc: host
    cap_add: [SYS_NICE]
    ulimits: {rtprio: 99, memlock: -1}
    # By rule and not by device, so that a camera can be plugged in again.
    device_cgroup_rules: ["c 189:* rmw"]
    devices: [/dev/dri]
    environment: [DISPLAY, ROS_DOMAIN_ID]
    volumes:
      - ${CELL:-.}:/cell
      - /dev/bus/usb:/dev/bus/usb
      - /tmp/.X11-unix:/tmp/.X11-unix
