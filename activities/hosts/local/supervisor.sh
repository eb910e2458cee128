# shellcheck shell=sh
# A local job runs under this small shell, its supervisor, which times it, collects its exit status and carries its
# output through real pipes. The supervisor needs no worker, and goes away when the job's last process has. It talks to
# the worker on descriptor 3, a line at a time. Its variables are all SONDE_*, so it cannot change one of the job's.
#
# Arguments: `run` or `serve`, the marker's variable, the marker's file, the mode's own argument, and then the command.
# shellcheck disable=SC3028 # Each of bash's own variables has a fallback for other shells.

SONDE_MODE=$1 SONDE_MARKER=$2 SONDE_MARKER_FILE=$3 SONDE_ARGUMENT=$4
shift 4

# The supervisor must survive a script's `kill 0`. A subshell inherits an ignored signal but not a trap, so ignoring
# them here also protects one that has not yet had the processor when the script starts.
trap '' HUP INT QUIT TERM

# The command starts only once the worker has answered the `pid` line, so no process is ever unrecorded.
sonde_execute() {
  # Caught instead of ignored, so that the command gets these signals as usual.
  trap : HUP INT QUIT TERM PIPE
  (
    echo "pid ${BASHPID:-$(exec /bin/sh -c 'echo $PPID')}" >&3
    read -r SONDE_REPLY <&3 || exit
    export "${SONDE_MARKER?}"
    # This is MARKER_DESCRIPTOR in process-table.ts. Without a file it holds the output open, so that the supervisor
    # stays to lead the process group for as long as a process that has redirected its own output.
    if [ -n "$SONDE_MARKER_FILE" ]; then exec 8<"$SONDE_MARKER_FILE"; else exec 8>&1; fi
    echo "started ${EPOCHREALTIME-}" >&3
    exec 2>&4 3>&- 4>&- 5>&-
    case $1 in
      */*) ;;
      *) command -v -- "$1" >/dev/null || { printf 'sonde: %s: command not found\n' "$1" >&2; exit 127; } ;;
    esac
    exec "$@"
  )
}

sonde_prepare_relay() {
  PATH=/usr/bin:/bin:$PATH
  exec 2>/dev/null 3>&- 5>&-
}

# The argument is printed to both streams after the command's last output, since a child may hold them open for ever.
sonde_run() {
  exec 4>&1 >&5 2>/dev/null
  sonde_execute "$@"
  echo "exited $? ${EPOCHREALTIME-}" >&3
  printf '\000%s' "$SONDE_ARGUMENT"
  printf '\000%s' "$SONDE_ARGUMENT" >&4
  # shellcheck disable=SC2034 # It only waits until the worker lets go.
  read -r SONDE_REPLY <&3
}

# Once the worker stops reading, output is discarded, so that no child dies of a broken pipe.
sonde_relay() {
  sonde_prepare_relay
  cat || exec cat >/dev/null
}

# The argument starts the names of a service's files: .log, .log.old, .status and, once the log is complete, .closed.
sonde_serve() {
  exec 4>&1
  sonde_execute "$@"
  echo "$?" >"$SONDE_ARGUMENT.status"
}

sonde_log() {
  sonde_prepare_relay
  sonde_rotate "$1.log"
  true >"$1.closed"
  exec cat >/dev/null
}

case $SONDE_MODE in
  run) { sonde_run "$@" | sonde_relay >&2; } 5>&1 | sonde_relay ;;
  serve) sonde_serve "$@" | sonde_log "$SONDE_ARGUMENT" ;;
esac
