# shellcheck shell=dash
# A process is a job's when it has the job's mark in its environment, or holds its mark open, or descends from one
# that does. No single sign is enough: servers overwrite their environment, and daemons leave their parent and session.
# The marks are named pipes, which nothing opens by chance. An empty JOB means all of the replica's jobs.
# shellcheck disable=SC2154 # $root is set in folder.sh, which is loaded first.
# shellcheck disable=SC2046,SC2086 # Lists of process ids are meant to be split into words.

# marked_processes JOB
marked_processes() {
  if [ -n "$1" ]; then mark=$root/jobs/$1/mark descriptor=9; else mark=$root/mark descriptor=8; fi
  for process in /proc/[0-9]*; do
    if [ "$process/fd/$descriptor" -ef "$mark" ]; then echo "$process"; fi
  done
  variable=SONDE_JOB_FOLDER=$root/jobs/${1:+$1/}
  # A busybox without -z ends lines at NUL anyway.
  if echo z | grep -qz z 2>/dev/null; then flags=-lsFz; else flags=-lsF; fi
  grep "$flags" -e "$variable" /proc/[0-9]*/environ || true
}

# processes_of JOB [PID...]: the living ones. The PIDs were found a moment ago, and may have lost their parent since.
processes_of() {
  {
    marked_processes "$1"
    shift
    for pid; do echo "/proc/$pid"; done
    grep -sH -e '^State:' -e '^PPid:' /proc/[0-9]*/status || true
  } | awk -F '[/:\t ]+' '
    $5 == "State" { alive[$3] = ($6 != "Z" && $6 != "X"); next }
    $5 == "PPid" { parent[$3] = $6; next }
    { own[$3] = 1 }
    END {
      do {
        found = 0
        for (pid in parent) if (!(pid in own) && (parent[pid] in own)) found = own[pid] = 1
      } while (found)
      for (pid in own) if (alive[pid]) print pid
    }' | sort -n
}

# send SIGNAL [PID...]
send() { kill -s "$@" 2>/dev/null || true; }

read_clock() { read -r uptime _ </proc/uptime; hundredths=$((${uptime%.*} * 100 + 1${uptime#*.} - 100)); }

# stop_processes JOB GRACE_SECONDS
stop_processes() {
  pids=$(processes_of "$1")
  send TERM $pids
  send CONT $pids
  read_clock
  grace_end=$((hundredths + 100 * $2))
  while [ -n "$pids" ]; do
    read_clock
    if [ "$hundredths" -ge "$grace_end" ]; then send KILL $pids; fi
    if [ "$hundredths" -ge $((grace_end + 3000)) ]; then echo "these processes cannot be ended:" $pids >&2; return 1; fi
    nap
    pids=$(processes_of "$1" $pids)
  done
}

# A process may start another just before it is paused, so look until nothing new turns up.
pause_processes() {
  paused=
  for _ in 1 2 3 4 5 6 7 8; do
    pids=$(processes_of "")
    [ "$pids" != "$paused" ] || break
    send STOP $pids
    paused=$pids
  done
}

resume_processes() { send CONT $(processes_of ""); }
