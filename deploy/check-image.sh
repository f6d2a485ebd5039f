#!/usr/bin/env bash
# Usage: check-image.sh PLATFORM,PLATFORM IMAGE
# Checks that the image's index has each platform, and that its entry point starts there, as its user, and serves /healthz.
# Needs Linux with user namespaces, skopeo, jq and curl, and qemu-user-static for other platforms. No daemon, and no binfmt.
set -euo pipefail
platforms=$1 image=$2
verify=$([ "${INSECURE:-false}" = true ] && echo false || echo true)
work=$(mktemp -d)
program=

fail() {
  echo "$image: $*" >&2
  exit 1
}

stop() {
  [ -z "$program" ] || { kill -KILL "$program" && wait "$program"; } 2>/dev/null || true
  program=
}
trap 'stop; chmod -R u+w "$work"; rm -rf "$work"' EXIT

need() {
  command -v "$1" || fail "checking it needs $1. Install that."
}

unpack() {
  local arch=$1 root=$2 layer
  skopeo --insecure-policy --override-os linux --override-arch "$arch" copy --quiet --src-tls-verify="$verify" \
    "docker://$image" "dir:$root.blobs"
  mkdir -p "$root/proc" "$root/dev"
  for layer in $(jq -r '.layers[].digest | ltrimstr("sha256:")' "$root.blobs/manifest.json"); do
    tar -C "$root" --no-same-owner --warning=no-unknown-keyword -xf "$root.blobs/$layer"
  done
  cp "$root.blobs/$(jq -r '.config.digest | ltrimstr("sha256:")' "$root.blobs/manifest.json")" "$root.json"
}

# The program serves /healthz while it waits for its cluster, which here is a closed port on loopback.
start() {
  local arch=$1 root=$2 port=$3 cpu=${1/amd64/x86_64} emulator=() environment entrypoint user directory directories
  cpu=${cpu/arm64/aarch64}
  user=$(jq -r .config.User "$root.json")
  [[ $user =~ ^[1-9][0-9]*:[0-9]+$ ]] || fail "its user on $arch is \"$user\", which runAsNonRoot cannot verify."
  mapfile -t environment < <(jq -r '.config.Env[]' "$root.json")
  mapfile -t entrypoint < <(jq -r '.config.Entrypoint[]' "$root.json")
  if [ "$cpu" != "$(uname -m)" ]; then
    cp "$(need "qemu-$cpu-static")" "$root/qemu"
    emulator=(/qemu)
    # qemu does not search the PATH.
    IFS=: read -ra directories < <(jq -r '.config.Env[] | select(startswith("PATH=")) | ltrimstr("PATH=")' "$root.json")
    for directory in "${directories[@]}"; do
      if [ -L "$root$directory/java" ] || [ -f "$root$directory/java" ]; then entrypoint[0]=$directory/java && break; fi
    done
  fi
  jq -n --arg server "https://127.0.0.1:$((port + 1))" '{apiVersion: "v1", kind: "Config", "current-context": "none",
    contexts: [{name: "none", context: {cluster: "none"}}], clusters: [{name: "none", cluster: {$server}}]}' >"$root/kubeconfig"
  env -i "${environment[@]}" "$(need unshare)" --map-user="${user%:*}" --map-group="${user#*:}" --pid --kill-child \
    --mount-proc --root="$root" "${emulator[@]}" "${entrypoint[@]}" \
    --kubeconfig=/kubeconfig --health-listen="127.0.0.1:$port" >"$root.log" 2>&1 &
  program=$!
}

need skopeo >/dev/null && need jq >/dev/null && need curl >/dev/null
index=$(skopeo inspect --raw --tls-verify="$verify" "docker://$image")
for platform in ${platforms//,/ }; do
  jq -e --arg wanted "$platform" 'any(.manifests[]?.platform; .os + "/" + .architecture == $wanted)' <<<"$index" >/dev/null ||
    fail "its index has no $platform. Run make images."
  arch=${platform#*/} port=$((20000 + RANDOM % 10000)) began=$SECONDS
  unpack "$arch" "$work/$arch"
  start "$arch" "$work/$arch" "$port"
  until curl --noproxy '*' --fail --silent --max-time 10 --output /dev/null "http://127.0.0.1:$port/healthz"; do
    kill -0 "$program" 2>/dev/null && ((SECONDS - began < 300)) ||
      fail "its program does not start on $platform:"$'\n'"$(cat "$work/$arch.log")"
    sleep 1
  done
  stop
  echo "$image starts on $platform"
done
