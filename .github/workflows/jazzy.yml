name: Jazzy
on: [push, pull_request]
permissions:
  contents: read

jobs:
  launches:
    runs-on: ubuntu-24.04
    container: ros:jazzy-ros-base
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
      ROS_AUTOMATIC_DISCOVERY_RANGE: LOCALHOST
      UV_TORCH_BACKEND: cpu
    steps:
      - uses: actions/checkout@v4
      - name: Install MoveIt, the controllers and Mesa
        run: |
          apt-get update
          xargs -a docker/packages.txt apt-get install -y --no-install-recommends
      - name: Build
        run: |
          python3 -m venv --system-site-packages /opt/venv
          source /opt/ros/jazzy/setup.bash
          source /opt/venv/bin/activate
          pip install 'uv==0.14.*'
          scripts/build_on_jazzy.sh /opt/pickplay hypothesis 'pytest<9' pytest-timeout
      - name: Test against upstream
        run: |
          source /opt/pickplay/install/setup.bash
          source /opt/venv/bin/activate
          python -c 'import cv_bridge, launch_testing, moveit'  # Or their tests would only skip.
          PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -p pytest_timeout \
            tests/hardware tests/motion/test_planner_contract.py tests/graph/test_moveit_node.py
