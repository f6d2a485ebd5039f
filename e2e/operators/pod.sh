#!/bin/sh
# Usage, under run.sh: pod.sh ADDRESS ROOT PROGRAM [ARGUMENT...]
# Runs a statically linked program at that address, with ROOT as its root directory.
set -eu
unset KUBECONFIG
exec unshare --net --mount sh -euc '
  address=$1 root=$2 program=$3
  shift 3
  link=pod${address##*.}
  ip link add eth0 type veth peer name "$link" netns $PPID
  nsenter --target $PPID --net ip link set "$link" master pods up
  ip address add "$address/24" dev eth0
  ip link set lo up
  ip link set eth0 up
  ip route add default via 10.97.0.1
  touch "$root/program"
  mount --bind "$program" "$root/program"
  exec unshare --root="$root" /program "$@"' sh "$@"
