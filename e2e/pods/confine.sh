#!/usr/bin/env bash
# Usage: confine.sh NAME COMMAND..
# Becomes a command that is PID 1 of new net, mount, pid, uts, ipc and cgroup namespaces, in new cgroups called NAME.
# Killing this process ends all that runs inside. The network that it came from stays open as descriptor 9.
set -euo pipefail
# shellcheck source=e2e/pods/machine.sh
. "$(dirname "$0")/machine.sh"

if [ $$ -ne 1 ]; then
  for parent in $(cgroup_parents); do
    mkdir "$parent/$1"
    # A new cpuset has no processors and takes no process.
    for setting in cpuset.cpus cpuset.mems; do
      if [ -f "$parent/tasks" ] && [ -f "$parent/$setting" ]; then
        cat "$parent/$setting" >"$parent/$1/$setting"
      fi
    done
    # By default, all that runs inside would weigh as much as one thread outside, and starve on a busy machine.
    [ ! -f "$parent/$1/cpu.shares" ] || echo $((16 * 1024)) >"$parent/$1/cpu.shares"
    echo $$ >"$parent/$1/cgroup.procs"
  done
  exec unshare --net --mount --pid --uts --ipc --cgroup --propagation private --fork --kill-child --mount-proc \
    "$0" "$@" 9</proc/self/ns/net
fi

# PID 1 may also be that of a container that this script was started in by hand.
if [ ! -e /proc/self/fd/9 ] || [ /proc/self/fd/9 -ef /proc/self/ns/net ]; then
  refuse "confine.sh is not in namespaces of its own. Run 'make e2e-pods'."
fi

echo "$1" >/proc/sys/kernel/hostname
shift
ip link set lo up
mount -t tmpfs -o mode=755 tmpfs /run

# Only hierarchies that exist are mounted again: any other would be made for the whole machine.
hierarchies=$(cgroup_mounts)
umount --lazy /sys
mount -t sysfs -o ro sysfs /sys
mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
while read -r target type options; do
  mkdir -p "$target"
  [ "$type" = cgroup ] || options=rw
  mount -t "$type" -o "$(sed -E 's/,release_agent=[^,]*//' <<<"$options")" "$type" "$target"
done <<<"$hierarchies"

# These settings belong to no namespace, so nothing inside gets to write them.
for tree in fs kernel vm; do
  mount --bind -o ro "/proc/sys/$tree" "/proc/sys/$tree"
done
exec "$@"
