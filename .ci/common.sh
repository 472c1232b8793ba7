# shellcheck shell=bash
# What the scripts here start with: the checkout's root, its .venv, and a scratch folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
checkout=$PWD
bin=$checkout/.venv/bin
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONDONTWRITEBYTECODE  # or each of several hundred kernels would compile its imports anew
export TOOLLAB_TEST_REQUIRE_BROWSER=1
[ -x "$bin/pytest" ] || .ci/setup

stages=()
failed=0

# Starts a stage, beside at most one other. Its output is shown whole, when it ends.
stage() {
  while [ "$(jobs -rp | wc -l)" -ge 2 ]; do sleep 1; done
  (
    log=$(mktemp -p "$scratch")
    SECONDS=0
    trap 'echo "== $*: status $? after $SECONDS s"; cat "$log"' EXIT
    ("$@") >"$log" 2>&1
  ) &
  stages+=($!)
}

# Waits for the stages that were started, and sets `failed` if one did.
wait_for_stages() {
  for one in "${stages[@]}"; do wait "$one" || failed=1; done
  stages=()
}
