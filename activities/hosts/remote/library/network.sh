# shellcheck shell=dash

# A line for each TCP socket: STATE PORT, in hexadecimal.
list_sockets() {
  cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | awk '$1 != "sl" { sub(/.*:/, "", $2); print $4, $2 }'
}

list_ports_given() { if [ -f ports ]; then cat ports; fi; }

record_ports_given() { echo "$@" >>ports; }

keep_ports_given() { echo "$@" >ports; }

# Prints the answer's first line among others. http_head URL SCHEME HOST PORT REQUEST
# Any certificate will do, as on a local host: the service is a throwaway one, and only the status is read.
http_head() {
  if command -v curl >/dev/null; then
    curl -q --silent --insecure --globoff --noproxy '*' --max-time 5 --dump-header - --output /dev/null --url "$1" || true
  elif command -v wget >/dev/null; then
    no_proxy=$3 http_proxy='' https_proxy='' timeout 5 wget --no-check-certificate -S -O /dev/null "$1" 2>&1 || true
  elif [ "$2" = http: ] && command -v bash >/dev/null; then
    # shellcheck disable=SC2016 # The inner bash expands these.
    printf %s "$5" | timeout 5 bash -c 'exec 3<>"/dev/tcp/$1/$2" && cat >&3 && head -n 1 <&3' - "$3" "$4" || true
  else
    refuse "ready.http needs curl or wget there"
  fi
}
