#!/bin/bash
# Docker's own engine on $STATE/socket, and the registry of registry.js. It has addresses for only eight networks.
# It needs Debian's runc, busybox-static, iptables and iproute2.
# shellcheck source=test/services/sandbox/sandbox.sh
. "$(dirname "$0")/sandbox.sh"

install() { unpack docker.io; }

serve() {
  # Root may lack CAP_SYS_RESOURCE, and so cannot lower its score or raise its limits.
  daemon dockerd dockerd --host "unix://$STATE/socket" --group root --storage-driver overlay2 --oom-score-adjust 0 \
    --exec-opt native.cgroupdriver=cgroupfs --default-ulimit nofile=1024:1024 \
    --bridge none --default-address-pool base=10.220.0.0/21,size=24
  busybox_root rootfs
  tar -C rootfs -cf layer.tar .
  daemon registry node "$(dirname "$SCRIPT")/registry.js"
  await grep -q listening log/registry
  await docker --host "unix://$STATE/socket" --config client version
}

main "$@"
