# shellcheck shell=sh

# sonde_rotate FILE: appends its input to the file, which becomes FILE.old once it has passed 1 MiB.
# `dd` is the one standard tool that passes on each read at once and stops after so many.
sonde_rotate() {
  while SONDE_COPIED=$(LC_ALL=C dd bs=8192 count=512 2>&1 >>"$1"); do
    case $SONDE_COPIED in 0+0*) break ;; esac
    [ -z "$(find "$1" -size +2048)" ] || mv -f "$1" "$1.old"
  done
}
