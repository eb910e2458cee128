# shellcheck shell=dash
# Each line comes with its file's name before it. A container sees its own control group at /sys/fs/cgroup.

print_counters() {
  groups=/sys/fs/cgroup
  if [ -e $groups/memory.current ]; then
    set -- $groups/cpu.stat $groups/memory.stat $groups/io.stat
  elif [ -e $groups/memory/memory.stat ] && [ ! -e $groups/memory/release_agent ]; then
    set -- $groups/cpuacct/cpuacct.usage $groups/memory/memory.stat $groups/blkio/blkio.throttle.io_service_bytes
  else
    set -- /proc/stat /proc/meminfo
    for disk in /sys/block/*; do
      # Partitions, RAID and the device mapper have no device of their own, and would count a write twice.
      if [ -e "$disk/device" ]; then set -- "$@" "$disk/stat"; fi
    done
  fi
  grep -sH '' "$@" /proc/net/dev || true
}
