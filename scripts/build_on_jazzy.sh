#!/usr/bin/env bash
# Builds Pickplay into WORKSPACE, on a sourced ROS 2 Jazzy: build_on_jazzy.sh WORKSPACE [LIBRARY...]
# Run it in a virtual environment that sees ROS's Python packages. It installs the libraries there.
set -euo pipefail
root=$(dirname "$(dirname "$(readlink -f "$0")")")
workspace=$(realpath -m "${1:?give a folder to build in}")
: "${VIRTUAL_ENV:?activate a virtual environment first}" "${AMENT_PREFIX_PATH:?source ROS first}"
mkdir -p "$workspace"
cd "$workspace"

python - "$root/pyproject.toml" >requirements.txt <<'END'
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    print(*tomllib.load(file)["project"]["dependencies"], sep="\n")
END
# Jazzy's binaries need numpy 1.26. roboplan's wheels ask for numpy 2, and run without it.
echo 'numpy<2' >numpy.txt
install() { uv pip install --no-config "$@"; }
install -r <(grep -Ev '^(ros-|roboplan|mediapipe)' requirements.txt) -r numpy.txt \
  absl-py attrs 'protobuf<5' "${@:2}"
install --no-deps "$(grep ^mediapipe requirements.txt)"
install --overrides numpy.txt "$(grep ^roboplan requirements.txt)"

# Without Franka's driver, our own declarations of its messages serve the simulator.
if ! python -c 'import franka_msgs' 2>/dev/null; then
  mkdir -p src
  cp -R "$root/embedded/upstream/franka_msgs" src
  for file in CMakeLists.txt package.xml; do
    sed s/@PACKAGE@/franka_msgs/g "$root/embedded/upstream/$file.in" >"src/franka_msgs/$file"
  done
fi
python -m colcon build --base-paths "$root/src" src --cmake-args -DCMAKE_BUILD_TYPE=Release \
  -DPython3_EXECUTABLE="$VIRTUAL_ENV/bin/python"
(set +u && source install/setup.bash && python -P -m robot_bringup.warm_up)
echo "Now run: source $workspace/install/setup.bash"
