#!/bin/bash
# Podman behind the Docker API, on $STATE/socket.
# It needs Debian's podman, runc, containernetworking-plugins, iptables and iproute2.
# shellcheck source=test/services/sandbox/sandbox.sh
. "$(dirname "$0")/sandbox.sh"

install() { command -v podman >/dev/null; }

serve() {
  for private in /dev/shm /var/tmp; do mount -t tmpfs none $private; done
  # Podman's own defaults may be above what this machine allows.
  printf '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n' >containers.conf
  CONTAINERS_CONF=$STATE/containers.conf daemon podman podman --storage-driver overlay --runtime runc \
    --cgroup-manager cgroupfs --events-backend file system service --time 0 "unix://$STATE/socket"
  await test -S socket
}

main "$@"
