# shellcheck shell=dash
# shellcheck disable=SC2034 # The callers read $kills.

# How many processes the kernel has ended for want of memory: in this container, or else on this machine.
count_memory_kills() {
  kills=0
  for file in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control /proc/vmstat; do
    # Only a machine's own root group has a release_agent, and it does not count for the groups below it.
    if [ ! -r "$file" ] || [ -e "${file%/*}/release_agent" ]; then continue; fi
    while read -r name value; do
      if [ "$name" = oom_kill ]; then kills=$value; fi
    done <"$file"
    break
  done
}
