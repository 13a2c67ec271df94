#!/usr/bin/env bash
# The recipe for the shipped weights: train_shipped.sh MESHES WORK_FOLDER
# Each round labels the grasps of the last round's model. Run it again to resume.
set -euo pipefail
meshes=${1:?give the folder of meshes}
work=${2:?give a folder to work in}
pickplay=$(dirname "$0")/../pickplay
data=()

label() { # NAME SCENES [OPTIONS]
  "$pickplay" data grasps "$work/data/$1" --meshes "$meshes" --seed ${#data[@]} --scenes "${@:2}"
  data+=("$work/data/$1")
}

train() { # NAME DENOISER_STEPS SCORER_STEPS [OPTIONS]
  weights=$work/runs/$1/gdn.safetensors
  "$pickplay" train gdn "${data[@]}" -o "$work/runs/$1" --steps "$2" --scorer-steps "${@:3}"
}

label antipodal 3500
train first 4000 0 --learning-rate 3e-3
label first 2000 --proposals "$weights"
train second 4000 2500 --from "$weights"
label second 6000 --proposals "$weights"
train third 11000 3500 --learning-rate 2.5e-3
label third 2000 --proposals "$weights"
train final 4000 4500 --from "$weights" --learning-rate 1.5e-3
echo "The weights are in $weights"
