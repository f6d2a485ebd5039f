#!/bin/sh
# Runs a command in a network of its own, to which pod.sh adds the operators. Several listen on every address.
set -eu
for program in unshare nsenter ip; do
  command -v $program >/dev/null || { echo "Real operators need Linux and $program. On Debian, install util-linux and iproute2." >&2; exit 1; }
done
exec unshare --map-root-user --net sh -euc '
  ip link set lo up
  ip address add 10.96.0.1/32 dev lo
  # Without an address of its own, a bridge changes it as links are added, which stalls open connections.
  ip link add pods address 02:00:00:00:00:01 type bridge
  ip address add 10.97.0.1/24 dev pods
  ip link set pods up
  exec "$@"' sh "$@"
