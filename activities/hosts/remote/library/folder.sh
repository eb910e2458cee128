# shellcheck shell=dash
# $root is the replica's own folder. It holds work/, source/, jobs/ and snapshot/.
# shell.ts turns the exit statuses of `lost` and `refuse` into HostLost and HostRefused.

lost() { printf '%s\n' "$*" >&2; exit 69; }
refuse() { printf '%s\n' "$*" >&2; exit 78; }
nap() { sleep 0.05 2>/dev/null || sleep 1; }

# locate_folder PARENT NAME
locate_folder() {
  parent=$1
  if [ -z "$parent" ]; then
    parent=/var/tmp
    if [ -d "/tmp/$2" ] || [ ! -w /var/tmp ]; then parent=/tmp; fi
  fi
  root=$(readlink -f -- "$parent" || printf %s "$parent")/$2
}

is_own_folder() { [ -d "$root" ] && [ ! -L "$root" ] && [ -O "$root" ]; }

enter_folder() {
  { is_own_folder && [ -p "$root/mark" ]; } || lost "its folder $root is gone"
  cd "$root" || exit
  read -r booted <boot
  read -r running </proc/sys/kernel/random/boot_id
  [ "$booted" = "$running" ] || lost "it has restarted"
}

check_tools() {
  [ -r /proc/sys/kernel/random/boot_id ] || refuse "it has no /proc; remote hosts must run Linux"
  for tool in awk base64 cp date dd find grep head mkfifo readlink setsid sort stat tail; do
    command -v "$tool" >/dev/null || refuse "it lacks the program $tool, which coreutils, util-linux or busybox has"
  done
}

# make_folder TAGS
make_folder() {
  [ -e "$root" ] || mkdir -m 711 "$root" || refuse "set folder: to a place that exists and can be written to"
  is_own_folder || refuse "$root belongs to someone else"
  printf '%s\n' "$1" >"$root/tags"
  mkdir -p "$root/work" "$root/source" "$root/jobs" "$root/snapshot"
  chmod 700 "$root/snapshot"
  [ -s "$root/boot" ] || cat /proc/sys/kernel/random/boot_id >"$root/boot"
  [ -p "$root/mark" ] || mkfifo -m 600 "$root/mark"
}

# put_bytes PATH BLOCK BASE64: writes the file from that block of 512 KiB on.
put_bytes() {
  file=$root/source/$1
  [ -d "${file%/*}" ] || mkdir -p "${file%/*}"
  if [ "$2" = 0 ]; then
    printf %s "$3" | base64 -d >"$file"
  else
    printf %s "$3" | base64 -d | dd of="$file" obs=524288 seek="$2"
  fi
}

make_executable() { chmod +x "$root/source/$1"; }

# What is mounted inside a folder is not the folder's to copy or remove.
check_no_mount_in() {
  mounted=$(inside=$1/ awk '{ gsub(/\\040/, " ", $2) }
    index($2, ENVIRON["inside"]) == 1 { print $2; exit }' /proc/mounts)
  [ -z "$mounted" ] || refuse "a file system is mounted at $mounted, inside $1; unmount it, or mount it elsewhere"
}

unlock_folders() { find "$1" -type d ! -perm -700 -exec chmod u+rwx {} \; ; }

# remove_folder GRACE_SECONDS
remove_folder() {
  is_own_folder || return 0
  stop_processes "" "$1"
  check_no_mount_in "$root"
  rm -rf -- "$root" 2>/dev/null || { unlock_folders "$root"; rm -rf -- "$root"; }
}
