# shellcheck shell=dash
# Each request is sent as a function named `request`, so the shell runs none of it unless all of it has arrived.
# shellcheck disable=SC2154 # session.ts sets $boundary.

next_part() { printf '%s,' "$boundary"; }

answer() {
  { stderr=$(exec 2>&1 >&3 3>&- </dev/null; set -e; request); status=$?; } 3>&1
  printf '%s,%s,%s%s.' "$boundary" "$status" "$stderr" "$boundary"
}
