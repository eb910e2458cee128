# shellcheck shell=dash
# The kernel counts the processes that it has ended for want of memory, for each control group and for the machine.

# read_kills FILE
read_kills() {
  kills=0
  [ -r "$1" ] || return 0
  while read -r name value; do
    if [ "$name" = oom_kill ]; then kills=$value; fi
  done <"$1"
}

# Those in this container, or else on this machine, where the victim may have been a stranger.
count_memory_kills() {
  for file in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control /proc/vmstat; do
    # Only a machine's own root group has a release_agent, and it does not count for the groups below it.
    if [ -r "$file" ] && [ ! -e "${file%/*}/release_agent" ]; then break; fi
  done
  read_kills "$file"
}

# Sets $file to the counter of the smallest group that holds this shell: its container's, or its login's.
find_own_counter() {
  group=/ top=/sys/fs/cgroup counter=memory.events
  while IFS=: read -r _ controllers path; do
    case ,$controllers, in
      ,,) group=$path ;;
      *,memory,*) group=$path top=$top/memory counter=memory.oom_control; break ;;
    esac
  done </proc/self/cgroup
  while [ -n "$group" ] && [ ! -r "$top$group/$counter" ]; do group=${group%/*}; done
  file=$top$group/$counter
  [ -r "$file" ] || file=/proc/vmstat
}

# note_kills RUN_FOLDER: writes down both counts at the start of a run.
note_kills() {
  count_memory_kills
  echo "$kills" >"$1/kills"
  find_own_counter
  read_kills "$file"
  echo "$kills $file" >"$1/own-kills"
}

# has_own_kill RUN_FOLDER: whether the run's own group has lost a process since. The answer outlasts the group.
has_own_kill() {
  [ ! -e "$1/out-of-memory" ] || return 0
  [ -s "$1/own-kills" ] && read -r noted file <"$1/own-kills" && read_kills "$file" &&
    [ "$kills" -gt "$noted" ] && true >"$1/out-of-memory"
}
