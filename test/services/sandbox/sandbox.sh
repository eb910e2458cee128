# shellcheck shell=bash
# Runs a real service for tests, as root on cgroup v1. It gets a network with no route out, and mounts, processes and
# control groups of its own. A service's script NAME.sh sources this file, defines `install` and `serve`, and ends
# with `main "$@"`.
#
#   NAME.sh install                 fills $PROGRAMS, a folder in the user's cache, unless that is done
#   NAME.sh run FOLDER COMMAND...   starts the service with its files in the empty folder $STATE, runs the command
#                                   on its network, and stops the service however the command ends
set -euo pipefail

SCRIPT=$(realpath "$0")
PROGRAMS=${XDG_CACHE_HOME:-$HOME/.cache}/sonde/$(basename "$SCRIPT" .sh)
STATE=$(realpath -m "${2:-.}")
export PATH=$PATH:/usr/sbin:/sbin

# Unpacks Debian's packages as plain files, which the service sees at /usr and /etc. No maintainer script runs, so
# nothing starts and no user is added.
unpack() {
  mkdir -p "$PROGRAMS/debs/partial" "$PROGRAMS/root"
  apt-get install -qqy --download-only --no-install-recommends \
    -o Dir::Cache::archives="$PROGRAMS/debs" -o Debug::NoLocking=1 -o APT::Sandbox::User=root "$@"
  find "$PROGRAMS/debs" -name '*.deb' -print0 | xargs -0 -I DEB dpkg-deb -x DEB "$PROGRAMS/root"
  rm -r "$PROGRAMS/debs"
}

# await COMMAND...: repeats it until it succeeds. The limit is only there so that a broken service ends the test.
await() {
  local end=$((SECONDS + 600))
  until "$@" >"$STATE/log/await" 2>&1; do
    ((SECONDS < end)) || { echo "This never succeeded: $*" >&2; return 1; }
    sleep 0.5
  done
}

# daemon NAME COMMAND...
daemon() { "${@:2}" >"$STATE/log/$1" 2>&1 & }

# busybox_root FOLDER: makes a root file system for an image.
busybox_root() {
  mkdir -p "$1/bin"
  mkdir -m 1777 "$1/tmp"
  cp /bin/busybox "$1/bin"
  for applet in $(busybox --list | grep -vx busybox); do ln -s busybox "$1/bin/$applet"; done
}

install_once() {
  [ ! -e "$PROGRAMS/installed" ] || return 0
  rm -rf "$PROGRAMS"
  mkdir -p "$PROGRAMS"/root/{etc,usr}
  install
  touch "$PROGRAMS/installed"
}

run() {
  [ -e "$PROGRAMS/installed" ] || { echo "Run $SCRIPT install first." >&2; exit 1; }
  [ -d /sys/fs/cgroup/memory ] || { echo "$SCRIPT needs cgroup v1." >&2; exit 1; }
  mkdir -p "$STATE"
  mkdir "$STATE"/{log,etc,etc-work,var-lib,var-log}
  touch "$STATE/groups"
  # The service also ends if this shell is killed outright.
  setpriv --pdeathsig KILL unshare --net --mount --uts --ipc --pid --mount-proc --fork --kill-child \
    bash "$SCRIPT" confine "$STATE" </dev/null >"$STATE/log/main" 2>&1 &
  sandbox=$!
  trap stop EXIT
  until [ -e "$STATE/ready" ]; do
    [ -n "$(jobs -rp)" ] || { tail "$STATE"/log/* >&2; exit 1; }
    sleep 0.2
  done
  nsenter --net --target "$sandbox" "$@"
}

# Killing the first process of a PID namespace ends all of it, and with it the network and the mounts.
stop() {
  if [ -n "$(jobs -rp)" ]; then kill -KILL "$sandbox"; fi
  wait 2>/dev/null
  while read -r group; do await find "$group" -depth -type d -delete; done <"$STATE/groups"
}

# Moves this process alone into new control groups below its present ones, which then become its root.
confine() {
  local name group
  name=sonde-test-$(cat /proc/sys/kernel/random/uuid)
  while IFS=: read -r _ controller path; do
    controller=${controller#name=}
    group=/sys/fs/cgroup/${controller:-unified}${path%/}/$name
    mkdir "$group"
    echo "$group" >>"$STATE/groups"
    if [ "$controller" = cpuset ]; then cp "$group"/../cpuset.{cpus,mems} "$group"; fi
    # A new group weighs as much as one process, which would starve a service of many beside the other tests.
    if [ -e "$group/cpu.shares" ]; then echo 4096 >"$group/cpu.shares"; fi
    echo $$ >"$group/cgroup.procs"
  done <<<"$(cat /proc/self/cgroup)"
  exec unshare --cgroup bash "$SCRIPT" inside "$STATE"
}

inside() {
  local groups
  groups=$(grep -E '^\S+ \S+ cgroup2? ' /proc/mounts)
  umount -R /sys/fs/cgroup
  mount -t tmpfs none /sys/fs/cgroup
  while read -r _ at type options _; do
    mkdir "$at"
    mount -t "$type" -o "$options" cgroup "$at"
  done <<<"$groups"
  # Only this network's own kernel settings can be written.
  mount --bind /proc/sys/net /proc/sys/net
  mount --rbind /proc/sys /proc/sys
  mount -o remount,bind,ro /proc/sys
  mount -t overlay -o "lowerdir=$PROGRAMS/root/usr:/usr" none /usr
  mount -t overlay -o "lowerdir=$PROGRAMS/root/etc:/etc,upperdir=$STATE/etc,workdir=$STATE/etc-work" none /etc
  mount -t tmpfs none /run
  mount --bind "$STATE/var-lib" /var/lib
  mount --bind "$STATE/var-log" /var/log
  mount --make-rshared /
  hostname node
  echo '127.0.0.1 localhost node' >/etc/hosts
  echo 'nameserver 127.0.0.1' >/etc/resolv.conf
  ip link set lo up
  cd "$STATE"
  HOME=$STATE serve
  touch "$STATE/ready"
  # Waiting in this way also reaps the orphans of the namespace.
  sleep infinity &
  wait $!
}

main() {
  case ${1:-} in
    install) install_once ;;
    run) run "${@:3}" ;;
    confine | inside) "$1" ;;
    *) echo "Usage: $0 install | run FOLDER COMMAND..." >&2; exit 2 ;;
  esac
}
