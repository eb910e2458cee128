import { MARKER_DESCRIPTOR } from './processes/process-table';

// A job runs under a small shell, its supervisor, which times it, collects its exit status and carries its output
// through real pipes. The supervisor needs no worker, and goes away when the job's last process has. It talks to the
// worker on descriptor 3, a line at a time. Its variables are all SONDE_*, so that it cannot change one of the job's.

const LOG_ROTATION_BYTES = 2 ** 20;

/**
 * Arguments: the marker's variable, the marker's file, one for the script's own use, then the command.
 * The command starts only once the worker has answered its `pid` line, so no process is ever unrecorded.
 * The traps let the supervisor survive a script's `kill 0`.
 */
const PRELUDE = `
SONDE_MARKER=$1 SONDE_MARKER_FILE=$2 SONDE_ARGUMENT=$3
shift 3
trap : HUP INT QUIT TERM
sonde_execute() {
  trap : HUP INT QUIT TERM PIPE
  (
    echo "pid \${BASHPID:-$(exec /bin/sh -c 'echo $PPID')}" >&3
    read -r SONDE_REPLY <&3 || exit
    export "$SONDE_MARKER"
    exec ${MARKER_DESCRIPTOR}<"$SONDE_MARKER_FILE"
    echo "started \${EPOCHREALTIME-}" >&3
    exec 2>&4 3>&- 4>&- 5>&-
    case $1 in
      */*) ;;
      *) command -v -- "$1" >/dev/null || { printf 'sonde: %s: command not found\\n' "$1" >&2; exit 127; } ;;
    esac
    exec "$@"
  )
}
sonde_become_carrier() {
  trap '' HUP INT QUIT TERM
  PATH=/usr/bin:/bin:$PATH
  exec 2>/dev/null 3>&- 5>&-
}
`;

/**
 * Its own argument is a text that it prints to both streams after the command's last output, since a child may hold
 * them open for ever. Once the worker stops reading, output is discarded, so that no child dies of a broken pipe.
 */
export const RUN_SCRIPT = `${PRELUDE}
sonde_run() {
  exec 4>&1 >&5 2>/dev/null
  sonde_execute "$@"
  echo "exited $? \${EPOCHREALTIME-}" >&3
  printf '\\000%s' "$SONDE_ARGUMENT"
  printf '\\000%s' "$SONDE_ARGUMENT" >&4
  read -r SONDE_REPLY <&3
}
sonde_relay() {
  sonde_become_carrier
  cat || exec cat >/dev/null
}
{ trap : HUP INT QUIT TERM; sonde_run "$@" | sonde_relay >&2; } 5>&1 | sonde_relay
`;

/**
 * Its own argument is the start of the names of the files that it writes: .log, .log.old, .status and, once the log is
 * complete, .closed. `dd` is the one standard tool that passes on each read at once and stops after so many.
 */
export const SERVICE_SCRIPT = `${PRELUDE}
sonde_serve() {
  exec 4>&1
  sonde_execute "$@"
  echo "$?" >"$SONDE_ARGUMENT.status"
}
sonde_log() {
  sonde_become_carrier
  SONDE_KEPT=0
  while dd bs=8192 count=512 >>"$1.log"; do
    SONDE_SIZE=$(($(wc -c <"$1.log")))
    [ "$SONDE_SIZE" = "$SONDE_KEPT" ] && break
    SONDE_KEPT=$SONDE_SIZE
    [ "$SONDE_SIZE" -lt ${LOG_ROTATION_BYTES} ] || { mv -f "$1.log" "$1.log.old"; SONDE_KEPT=0; }
  done
  true >"$1.closed"
  exec cat >/dev/null
}
sonde_serve "$@" | sonde_log "$SONDE_ARGUMENT"
`;
