# shellcheck shell=dash
# The shell that watches over one run, apart from any connection. It arrives on standard input after memory-kills.sh
# and a definition of `become_job`, so no value is on a command line or on the disk.
# shellcheck disable=SC2034,SC2154 # become_job reads $SONDE_SHELL and $SONDE_STRICT, and memory-kills.sh sets $kills.

# shellcheck disable=SC3028 # Without bash's EPOCHREALTIME, it asks `date`.
read_clocks() { now=${EPOCHREALTIME:-$(date +%s.%N)}; read -r uptime _ </proc/uptime; }

# supervise RUN_FOLDER STDERR_NAME
supervise() {
  echo $$
  exec </dev/null >/dev/null 2>&1
  trap : HUP INT TERM
  # Under sshd, bash reads ~/.bashrc unless told not to.
  SONDE_STRICT='--norc -euo pipefail'
  SONDE_SHELL=$(command -v bash) || SONDE_SHELL=/bin/sh SONDE_STRICT=-eu
  count_memory_kills
  echo "$kills" >"$1/kills"
  read_clocks
  start="$now $uptime"
  (
    # When memory runs out, the job should go before the shells that report it.
    echo 500 >/proc/self/oom_score_adj
    exec >>"$1/stdout" 2>>"$1/$2"
    cd "$1/../../../work" && become_job
  )
  status=$?
  read_clocks
  count_memory_kills
  echo "$status $kills $start $now $uptime" >"$1/result"
}

supervise "$@"; exit
