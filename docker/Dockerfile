# ROS 2 Jazzy with MoveIt, the Azure Kinect SDK and Pickplay. See docs/hardware.md.
# For robot_ip, give an image that holds franka_ros2 as BASE, and its setup.bash as UNDERLAY.
ARG BASE=ros:jazzy-ros-base
FROM ${BASE}
ARG UNDERLAY=/opt/ros/jazzy/setup.bash
ARG ACCEPT_KINECT_EULA=no
ARG EXTRA_LIBRARIES=
# hadolint ignore=DL3002
USER 0
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG DEBIAN_FRONTEND=noninteractive

COPY docker/packages.txt /tmp/
RUN apt-get update \
    && xargs -a /tmp/packages.txt apt-get install -y --no-install-recommends \
    && rm -rf /var/lib/apt/lists/*

# Microsoft's depth engine is closed, and comes under a licence of its own.
ARG POOL=https://packages.microsoft.com/ubuntu/18.04/prod/pool/main/libk
RUN { [ "$ACCEPT_KINECT_EULA" = yes ] \
        || { echo "Read the Kinect SDK's licence, then set ACCEPT_KINECT_EULA=yes" >&2; exit 1; }; } \
    && curl -fsSL --remote-name-all --output-dir /tmp \
        "$POOL/libk4a1.4/libk4a1.4_1.4.1_amd64.deb" "$POOL/libk4a1.4-dev/libk4a1.4-dev_1.4.1_amd64.deb" \
    && printf 'libk4a1.4 libk4a1.4/%s\n' "accept-eula boolean true" \
        "accepted-eula-hash string 0f5d5c5de396e4fee4c0753a21fee0c1ed726cf0316204edda484f08cb266d76" \
        | debconf-set-selections \
    && apt-get update \
    && apt-get install -y --no-install-recommends /tmp/libk4a*.deb \
    && rm -rf /tmp/libk4a*.deb /var/lib/apt/lists/*

ENV VIRTUAL_ENV=/opt/venv PATH=/opt/venv/bin:$PATH UNDERLAY=$UNDERLAY
RUN python3 -m venv --system-site-packages "$VIRTUAL_ENV" && pip install --no-cache-dir 'uv==0.14.*'

COPY . /opt/pickplay/source
# hadolint ignore=SC1090,SC2086
RUN . "$UNDERLAY" \
    && UV_NO_CACHE=1 /opt/pickplay/source/scripts/build_on_jazzy.sh /opt/pickplay pyk4a $EXTRA_LIBRARIES

ENV ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST
WORKDIR /cell
ENTRYPOINT ["/bin/bash", "-c", "source /opt/pickplay/install/setup.bash && exec \"$@\"", "--"]
CMD ["ros2", "launch", "robot_bringup", "grasp_and_drop.launch.py"]
