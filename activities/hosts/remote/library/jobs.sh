# shellcheck shell=dash
# Each run of a job has a folder, jobs/JOB/run.RUN, so that an orphan of the last run cannot write into the next.
# shellcheck disable=SC2154 # $root is set in folder.sh, and $kills in memory-kills.sh.

# A shell's & makes the command ignore SIGINT for good, so it is used only where setsid has no -f.
detach() {
  if setsid -f true 2>/dev/null; then
    printf %s "$1" | setsid -f sh -s "$run" "$2"
  else
    printf %s "$1" | setsid sh -s "$run" "$2" &
  fi
}

# start_job JOB RUN run|serve SCRIPT
start_job() {
  job=$root/jobs/$1
  run=$job/run.$2
  if [ -d "$run" ]; then await_start; return; fi
  remove_runs "$job"/run.*
  mkdir -p "$run" "$root/work"
  [ -p "$job/mark" ] || mkfifo -m 600 "$job/mark"
  (umask 077; for file in stdout stderr outputs metrics; do : >"$run/$file"; done)
  export SONDE_JOB_FOLDER="$job/" SONDE_SOURCE="$root/source" SONDE_OUTPUT="$run/outputs" SONDE_METRICS="$run/metrics"
  pid=$(exec 8<>"$root/mark" 9<>"$job/mark" 2>/dev/null; detach "$4" "$3")
  echo "$pid" >"$run/pid"
}

# The same request came before, on a connection that has dropped since.
await_start() {
  for _ in 1 2 3 4 5; do
    [ ! -s "$run/pid" ] || return 0
    sleep 1
  done
}

find_run() { job=$root/jobs/$1; for run in "$job"/run.*; do :; done; }

is_supervised() { [ -s "$run/pid" ] && read -r pid <"$run/pid" && [ "/proc/$pid/fd/9" -ef "$job/mark" ]; }

# Nothing while it runs; then: KILLS_BEFORE STATUS KILLS_AFTER, and both clocks at the start and at the end.
print_result() {
  if [ ! -s "$run/result" ] && is_supervised; then return; fi
  count_memory_kills
  before=$kills result="137 $kills"
  if [ -s "$run/kills" ]; then read -r before <"$run/kills"; fi
  if [ -s "$run/result" ]; then read -r result <"$run/result"; fi
  echo "$before $result"
}

print_own_kill() { if has_own_kill "$run"; then echo killed; fi; }

# print_from FILE OFFSET MOST_BYTES
print_from() { if [ -s "$run/$1" ]; then tail -c "+$(($2 + 1))" "$run/$1" | head -c "$3"; fi; }

# follow_job JOB STDOUT_OFFSET STDERR_OFFSET MOST_BYTES.
follow_job() {
  find_run "$1"
  print_result
  next_part
  print_own_kill
  next_part
  print_from stdout "$2" "$4"
  next_part
  print_from stderr "$3" "$4"
}

# print_end JOB FILE MOST_BYTES
print_end() { find_run "$1"; if [ -f "$run/$2" ] && [ -s "$run/$2" ]; then tail -c "$3" "$run/$2"; fi; }

# print_log JOB MOST_BYTES. The relay of a service that has gone may still be writing its last words.
print_log() {
  find_run "$1"
  naps=0
  while [ -e "$run/logging" ] && [ $((naps += 1)) -le 40 ] && ! is_supervised && [ -z "$(processes_of "$1")" ]; do nap; done
  cat "$run/stdout.old" "$run/stdout" 2>/dev/null | tail -c "$2"
}

list_crlf_scripts() {
  find "$root/source" -type f -size -513 -exec \
    awk 'FNR == 1 && /\r$/ && (/^#!/ || FILENAME ~ /\.(ba)?sh$/) { print FILENAME }' {} + || true
}

# service_state JOB
service_state() {
  find_run "$1"
  [ -d "$run" ] || { echo unknown; return; }
  ending=$(print_result)
  printf %s "$ending"
  next_part
  print_own_kill
  next_part
  if [ -n "$ending" ]; then processes_of "$1"; fi
}

# stop_job JOB GRACE_SECONDS
stop_job() { if [ -d "$root/jobs/$1" ]; then stop_processes "$1" "$2"; fi; }

# A relay that is just ending may open its log once more.
remove_runs() { rm -rf -- "$@" 2>/dev/null || { nap; rm -rf -- "$@"; }; }

forget_jobs() { remove_runs "$root"/jobs/*; }
