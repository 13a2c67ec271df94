#!/usr/bin/env bash
# The recipe for the shipped MimicPlay weights and prompts: train_mimicplay.sh HAND_MESH WORK_FOLDER
# With a third argument, "compare", it also trains and measures each variant. It resumes.
set -euo pipefail
mesh=${1:?give the rigged hand}
work=${2:?give a folder to work in}
pickplay=$(dirname "$0")/../pickplay
both=("$work/play" "$work/demos")

train() { "$pickplay" train "$1" -o "$work/runs/$2" "${@:3}"; } # PART NAME DATA_AND_OPTIONS

"$pickplay" data play "$work/play" --hand-mesh "$mesh"
"$pickplay" data demos "$work/demos"
"$pickplay" data prompts "$work/prompts" --hand-mesh "$mesh"
train planner ours "${both[@]}"
train policy ours "${both[@]}"
echo "The weights are in $work/runs/ours/mimicplay.safetensors"
[[ ${3:-} == compare ]] || exit 0

train policy flat "$work/demos" --flat
train planner no_play "$work/demos"
train policy no_play "$work/demos"
train planner no_kl "${both[@]}" --kl-weight 0
train policy no_kl "${both[@]}"
train planner no_gmm "${both[@]}" --modes 1
train policy no_gmm "${both[@]}" --modes 1
train policy no_wrist "${both[@]}" --planner "$work/runs/ours/planner.safetensors" --no-wrist
for variant in flat no_play no_kl no_gmm no_wrist; do
  echo "$variant"
  "$pickplay" bench mimic --weights "$work/runs/$variant/mimicplay.safetensors" --rollouts 5 --json
done
