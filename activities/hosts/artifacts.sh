# shellcheck shell=dash
# Finds and prints files of the working directory. It runs as an ordinary job, so it serves every kind of host, and it
# uses only what macOS and busybox have too. Its arguments are a function below and that function's own.

IFS=
export LC_ALL=C
# With these, GNU ls would not give sizes in bytes.
unset BLOCK_SIZE LS_BLOCK_SIZE

describe() {
  found=$((found + 1))
  printf '%s\000%s\000%s\000' "$index" "$(ls -ldn "$1")" "$1"
}

# walk PATH REST: REST is what is left of the pattern, with a slash after each part.
# It goes down one name at a time, and never through a link or "..", so it cannot leave the folder.
walk() {
  local entry
  [ "$found" -le "$most" ] || return 0
  if [ -L "$1" ]; then
    if [ -z "$2" ] || [ -d "$1" ]; then describe "$1"; fi
  elif [ -d "$1" ]; then
    case $2 in
      '') for entry in "$1"/* "$1"/.[!.]* "$1"/..?*; do walk "$entry" ''; done ;;
      '**/'*)
        walk "$1" "${2#*/}"
        for entry in "$1"/*/; do [ -L "${entry%/}" ] || walk "${entry%/}" "$2"; done
        ;;
      *)
        for entry in "$1"/${2%%/*}; do
          case $entry in */. | */..) ;; *) walk "$entry" "${2#*/}" ;; esac
        done
        ;;
    esac
  elif [ -f "$1" ] && [ -z "$2" ]; then
    describe "$1"
  fi
}

# list_files MOST PATTERN...: each pattern's search stops at one match more than MOST.
list_files() {
  most=$1 index=0
  shift
  for pattern; do
    found=0
    walk . "$pattern"
    index=$((index + 1))
  done
}

# print_files BYTES PATH ...: prints each in base64, and then a comma. A log that is still growing is cut at BYTES.
print_files() {
  while [ $# -gt 0 ]; do
    if [ -f "$2" ] && [ ! -L "$2" ]; then head -c "$1" <"$2" | base64; fi
    echo , || exit
    shift 2
  done
}

"$@"
