# shellcheck shell=dash
# The shell that watches over one run, apart from any connection. It arrives on standard input after memory-kills.sh,
# $SONDE_LOGGER and a definition of `become_job`, so no value is on a command line or on the disk.
# shellcheck disable=SC2034,SC2154 # become_job reads $SONDE_SHELL and $SONDE_STRICT, and memory-kills.sh sets $kills.

# shellcheck disable=SC3028 # Without bash's EPOCHREALTIME, it asks `date`.
read_clocks() { now=${EPOCHREALTIME:-$(date +%s.%N)}; read -r uptime _ </proc/uptime; }

# execute RUN_FOLDER END_OF_OUTPUT: the job's stderr is descriptor 4.
execute() {
  # Caught instead of ignored, so that the job gets these signals as usual.
  trap : HUP INT TERM PIPE
  note_kills "$1"
  read_clocks
  start="$now $uptime"
  (
    # When memory runs out, the job should go before the shells that report it.
    echo 1000 >/proc/self/oom_score_adj
    exec 2>&4 4>&-
    cd "$1/../../../work" && become_job
  )
  status=$?
  read_clocks
  has_own_kill "$1"
  count_memory_kills
  if [ -n "$2" ]; then printf '\000%s' "$2"; printf '\000%s' "$2" >&4; fi
  echo "$status $kills $start $now $uptime" >"$1/result"
}

# Output goes through pipes, since `echo > /dev/stderr` would empty a file. A relay bears none of the job's marks, so it
# is never stopped: it passes on the job's last words, and ends when the last writer has.
relay() {
  exec 3<&0 5>&- 8<&- 9<&-
  unset SONDE_JOB_FOLDER
  umask 077
  setsid "$@" <&3 3<&- &
}

# supervise RUN_FOLDER run|serve
supervise() {
  echo $$
  exec </dev/null >/dev/null 2>&1
  trap '' HUP INT TERM
  # Under sshd, bash reads ~/.bashrc unless told not to.
  SONDE_STRICT='--norc -euo pipefail'
  SONDE_SHELL=$(command -v bash) || SONDE_SHELL=/bin/sh SONDE_STRICT=-eu
  if [ "$2" = serve ]; then
    true >"$1/logging"
    execute "$1" '' 4>&1 | relay sh -c "$SONDE_LOGGER" sh "$1"
  else
    { execute "$1" "${1##*.}" 4>&1 >&5 5>&- | relay cat >>"$1/stderr"; } 5>&1 | relay cat >>"$1/stdout"
  fi
}

supervise "$@"; exit
