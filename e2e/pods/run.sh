#!/usr/bin/env bash
# Usage: run.sh COMMAND..
# Runs a command in a private network where it can start nodes, and fails if the machine is not the same afterwards.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
PATH=$PATH:/usr/sbin:/sbin
# shellcheck source=e2e/pods/machine.sh
. "$here/machine.sh"

require_a_suitable_machine
name=fairlead-pods-$$
before=$(machine_state)

finish() {
  local status=$?
  trap '' INT TERM HUP
  # Its namespaces' PID 1 dies with it, and so does every node and container.
  [ -z "$(jobs -pr)" ] || kill -KILL "$confined"
  wait 2>/dev/null
  remove_cgroups "$name" || status=1
  if diff <(echo "$before") <(machine_state) >&2; then
    echo "The machine is as it was: sysctls, modules, interfaces, routes, iptables rules, mounts, cgroups and services."
  else
    echo "The machine has changed as shown above (< before, > after), through this run or something beside it." >&2
    status=1
  fi
  exit "$status"
}
trap finish EXIT
trap 'exit 130' INT TERM HUP

# shellcheck disable=SC2016
setpriv --pdeathsig KILL "$here/confine.sh" "$name" bash -ec '
  exec 9<&-
  # Scratch files then go with the namespace, however it ends.
  mount -t tmpfs tmpfs /dev/shm
  ip link add fairlead-fleet type bridge
  ip address add 10.200.0.1/24 dev fairlead-fleet
  ip link set fairlead-fleet up
  # Not exec: PID 1 must reap orphans, which a JVM does not.
  "$@" & wait $!' fleet "$@" &
confined=$!
wait "$confined"
