#!/usr/bin/env bash
# Serves the weights of Ollama's toollab-smollm2 with llama-server, which can force a call.
# Usage: scripts/serve_with_llama.sh [more llama-server options]. Ollama must be running.
set -euo pipefail

weights=$(curl --silent --fail http://localhost:11434/api/show -d '{"model": "toollab-smollm2"}' |
  python3 -c 'import json, re, sys; print(re.search("(?m)^FROM (.+)", json.load(sys.stdin)["modelfile"])[1])')
exec llama-server --model "$weights" --alias smollm2-on-llama-server --ctx-size 4096 --parallel 1 \
  --temp 0 --predict 200 --jinja \
  --chat-template-file "$(dirname "$0")/../toollab/browser/runtime/smollm2.jinja" "$@"
