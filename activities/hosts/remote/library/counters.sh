# shellcheck shell=dash
# Each line comes with its file's name before it. A container sees its own control group at /sys/fs/cgroup.

print_counters() {
  groups=/sys/fs/cgroup
  if [ -e $groups/memory.current ]; then
    set -- $groups/cpu.stat $groups/cpu.max $groups/io.stat $groups/io.pressure \
      $groups/memory.stat $groups/memory.current $groups/memory.max $groups/memory.pressure
  elif [ -e $groups/memory/memory.stat ] && [ ! -e $groups/memory/release_agent ]; then
    set -- $groups/cpuacct/cpuacct.usage $groups/cpuacct/cpuacct.stat $groups/blkio/blkio.throttle.io_service_bytes \
      $groups/cpu/cpu.stat $groups/cpu/cpu.cfs_quota_us $groups/cpu/cpu.cfs_period_us \
      $groups/memory/memory.stat $groups/memory/memory.usage_in_bytes $groups/memory/memory.limit_in_bytes
  else
    set -- /proc/vmstat /proc/pressure/io /proc/pressure/memory
    for disk in /sys/block/*; do
      # Partitions, RAID and the device mapper have no device of their own, and would count a write twice.
      if [ -e "$disk/device" ]; then set -- "$@" "$disk/stat"; fi
    done
  fi
  list_threads
  # It is all one grep, since a container pays for each process out of its own quota.
  wanted='[-0-9 ]|cpu|max|Mem|some|usage_usec|system|nr_throttled|(total_)?(anon|rss|shmem) |workingset_refault'
  wanted="$wanted|State:|voluntary|Cpus_allowed_list|[a-z_]*(fork|clone)|[^: ]+: *[0-9]+ +[0-9]"
  # shellcheck disable=SC2086 # The patterns are meant to be expanded.
  grep -sHE "^($wanted)" /proc/uptime $threads "$@" /proc/stat /proc/meminfo /proc/net/dev /proc/self/status || true
}

# Sets $threads to the files of every thread in sight, but for the kernel's own and those that take this reading.
# It prints each process too, since one that ends before it is read still shows that something was going on.
list_threads() {
  name='' kernel='' threads=''
  { read -r name </proc/2/comm; } 2>/dev/null || true
  if [ "$name" = kthreadd ]; then
    { read -r kernel </proc/2/task/2/children; } 2>/dev/null || true
    kernel="2 $kernel"
  fi
  for process in /proc/[0-9]*; do
    case " $kernel $$ " in
      *" ${process#/proc/} "*) continue ;;
    esac
    if [ "$process" -ef /proc/self ]; then continue; fi
    echo "$process/task/${process#/proc/}/listed:"
    threads="$threads $process/task/*/schedstat $process/task/*/status $process/task/*/wchan"
  done
}
