# shellcheck shell=dash
# snapshot/copy/N mirrors the Nth covered path. snapshot/id is there only while the copies match snapshot/listing.
# shellcheck disable=SC2154 # $root is set in folder.sh, and $paused in processes.sh.

# resolve_path PATH: without links, though its end need not exist yet.
resolve_path() {
  existing=$1 rest=
  while [ ! -e "${existing:-/}" ] && [ ! -L "$existing" ]; do
    rest=/${existing##*/}$rest
    existing=${existing%/*}
  done
  resolved=$(readlink -f -- "${existing:-/}") || refuse "the snapshot path $1 has a link that leads nowhere"
  printf %s "${resolved%/}$rest"
}

print_places() { printf %s "$root"; next_part; resolve_path "${HOME:-/}"; }

save_covered_paths() { [ -s snapshot/paths ] || printf %s "$1" >snapshot/paths; }

print_covered_paths() { cat snapshot/paths; }

# Waits for a request from a dropped connection or a dead worker that is still copying. snapshot/turn is the lock.
lock_snapshot() {
  while [ -s snapshot/turn ] && read -r pid <snapshot/turn && [ "/proc/$pid/fd/7" -ef snapshot/turn ]; do nap; done
  exec 7>snapshot/turn
  read -r pid _ </proc/self/stat
  echo "$pid" >&7
}

check_path() {
  [ "$(resolve_path "${1%/*}")" = "${1%/*}" ] || lost "a folder above the snapshot path $1 has become a link"
  check_no_mount_in "$1"
}

# An entry ends in //, which no path holds.
list_path() {
  [ -e "$1" ] || [ -L "$1" ] || return 0
  find "$1" -exec stat -c '%f|%u:%g|%h|%i|%s|%Z|%z|%n//' {} +
}

unlock_path() { if [ -d "$1" ] && [ ! -L "$1" ]; then unlock_folders "$1"; fi; }

# The inodes that paused processes can write to through memory, which does not show in a file's times.
list_mapped_inodes() {
  for pid in $paused; do cat "/proc/$pid/maps" 2>/dev/null || true; done | awk '$2 ~ /w.s/ { print $5 }'
}

print_time() { date +%s; }

print_snapshot_id() { if [ -s snapshot/id ]; then cat snapshot/id; fi; }

print_saved_listing() { if [ -s snapshot/id ]; then cat snapshot/listing; fi; }

begin_snapshot() { rm -f snapshot/id; mkdir -p snapshot/copy; unlock_folders snapshot/copy; }

# commit_snapshot ID LISTING
commit_snapshot() {
  printf %s "$2" >snapshot/listing
  resume_processes
  printf %s "$1" >snapshot/id.new
  mv snapshot/id.new snapshot/id
}

print_layer() { if [ -d "snapshot/layers/$1" ]; then echo "$1"; fi; }

# link_copies FROM TO. They can share files, since a snapshot replaces a copy and never writes to one.
link_copies() {
  remove_copies "$2"
  cp -al -- "$1" "$2" 2>/dev/null || { remove_copies "$2"; copy_paths "$1" "$2"; }
}

remove_copies() { unlock_path "$1"; rm -rf -- "$1"; }

# save_layer LAYER: sets the snapshot aside.
save_layer() {
  [ ! -d "snapshot/layers/$1" ] || return 0
  mkdir -p snapshot/layers snapshot/layer.new
  link_copies snapshot/copy snapshot/layer.new/copy
  cp snapshot/listing snapshot/layer.new/listing
  mv snapshot/layer.new "snapshot/layers/$1"
}

save_layer_listing() { cp snapshot/listing "snapshot/layers/$1/listing"; }

# load_layer LAYER ID: makes it the snapshot, and discards the layers above it.
load_layer() {
  [ -d "snapshot/layers/$1" ] || lost "it has no layer $1"
  rm -f snapshot/id
  for layer in snapshot/layers/*; do
    if [ "${layer##*/}" -gt "$1" ]; then remove_copies "$layer"; fi
  done
  link_copies "snapshot/layers/$1/copy" snapshot/copy
  cp "snapshot/layers/$1/listing" snapshot/listing
  printf %s "$2" >snapshot/id
}

remove_paths() { rm -rf -- "$@"; }

make_parent() { mkdir -p -- "${1%/*}/"; }

# copy_paths SOURCE... TARGET. Where the file system can, a copy shares its blocks with the original.
copy_paths() {
  if [ -z "${copy_flags-}" ]; then
    if cp --help 2>&1 | grep -q reflink; then copy_flags='-a --reflink=auto'; else copy_flags=-a; fi
  fi
  # shellcheck disable=SC2086 # The flags are meant to be split into words.
  cp $copy_flags -- "$@"
}

# set_attributes OWNER MODE FOLDER...
set_attributes() {
  owner=$1 mode=$2
  shift 2
  chown "$owner" "$@" 2>/dev/null || true
  chmod "$mode" "$@"
}
