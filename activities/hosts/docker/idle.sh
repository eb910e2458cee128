# shellcheck shell=sh
# A container's first process. Its `wait` also reaps the orphans that jobs leave.
trap exit TERM
while :; do sleep 86400 & wait; done
