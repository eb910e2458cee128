#!/bin/bash
# A cluster of one node, with $STATE/kubeconfig and the images localhost/busybox:test and localhost/node:test.
# It needs micromamba, and Debian's runc, containernetworking-plugins, busybox-static, iptables, iproute2 and openssl.
# shellcheck source=test/services/sandbox/sandbox.sh
. "$(dirname "$0")/sandbox.sh"
export PATH=$PROGRAMS/conda/bin:$PATH KUBECONFIG=$STATE/kubeconfig KUBECACHEDIR=$STATE/kube-cache
NODE=10.200.0.1
SERVICES=10.202.0.0/24
API_SERVICE=10.202.0.1

install() {
  micromamba create --yes --quiet --prefix "$PROGRAMS/conda" --channel conda-forge \
    kubernetes-server=1.34 kubernetes-client=1.34 kubernetes-helm=4 etcd
  unpack containerd
}

# import_image FOLDER NAME...
import_image() {
  tar -C "$1" -cf layer.tar .
  cat >config.json <<END
{"os": "linux", "architecture": "$(dpkg --print-architecture)",
 "config": {"Env": ["PATH=/bin"], "Cmd": ["sleep", "2147483647"]},
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <layer.tar | cut -d' ' -f1)"]}}
END
  local names
  names=$(printf '"localhost/%s:test",' "${@:2}")
  echo "[{\"Config\": \"config.json\", \"Layers\": [\"layer.tar\"], \"RepoTags\": [${names%,}]}]" >manifest.json
  tar -c manifest.json config.json layer.tar | ctr -n k8s.io images import -
}

import_images() {
  busybox_root rootfs
  import_image rootfs busybox pause
  cp "$(command -v node)" rootfs/bin
  # The driver of Sonde's store also needs librt.
  { ldd rootfs/bin/node && ldconfig -p | grep librt.so.1; } | grep -o '/\S*' |
    xargs cp --parents --dereference --target-directory rootfs
  import_image rootfs node
  rm -r rootfs layer.tar
}

configure() {
  # One certificate is the authority, both servers and the administrator.
  openssl req -x509 -newkey rsa:2048 -nodes -days 30 -keyout key -out cert -subj /O=system:masters/CN=admin \
    -addext "subjectAltName=IP:127.0.0.1,IP:$NODE,IP:$API_SERVICE"
  cat >kubeconfig <<END
apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://127.0.0.1:6443", certificate-authority: $STATE/cert}}]
users: [{name: test, user: {client-certificate: $STATE/cert, client-key: $STATE/key}}]
contexts: [{name: test, context: {cluster: test, user: test, namespace: default}}]
END
  mkdir cni
  cat >cni/pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods", "isGateway": true,
 "ipam": {"type": "host-local", "subnet": "10.201.0.0/24", "routes": [{"dst": "$NODE/32"}, {"dst": "$SERVICES"}]}}]}
END
  cat >containerd.toml <<END
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:test"
restrict_oom_score_adj = true # Root may lack CAP_SYS_RESOURCE.
cni = {bin_dir = "/usr/lib/cni", conf_dir = "$STATE/cni"}
END
  # Nothing is evicted or collected for the sake of a machine that other tests keep busy.
  cat >kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
authentication: {x509: {clientCAFile: $STATE/cert}}
tlsCertFile: $STATE/cert
tlsPrivateKeyFile: $STATE/key
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
protectKernelDefaults: true
oomScoreAdj: 0
resolvConf: ""
makeIPTablesUtilChains: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 0%}
END
}

serve() {
  ip address add $NODE/32 dev lo
  # The kubelet would write these for the whole machine, so it is shown files that already hold what it wants.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    file=$(mktemp -p /run)
    echo "${setting#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${setting%=*}"
  done
  configure
  daemon containerd containerd --config containerd.toml
  daemon etcd etcd --data-dir etcd --unsafe-no-fsync \
    --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
  daemon apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address $NODE \
    --service-cluster-ip-range $SERVICES --authorization-mode RBAC --client-ca-file cert \
    --tls-cert-file cert --tls-private-key-file key --kubelet-client-certificate cert --kubelet-client-key key \
    --kubelet-certificate-authority cert --kubelet-preferred-address-types InternalIP \
    --service-account-issuer https://$NODE:6443 --service-account-key-file key --service-account-signing-key-file key
  await ctr version
  import_images
  await kubectl get --raw /readyz
  # Without its lifecycle controller, a node that is slow to renew its lease keeps its pods.
  daemon controllers kube-controller-manager --kubeconfig kubeconfig --leader-elect=false --secure-port 0 \
    --controllers '*,-node-lifecycle-controller' --root-ca-file cert --service-account-private-key-file key \
    --flex-volume-plugin-dir "$STATE/plugins"
  daemon scheduler kube-scheduler --kubeconfig kubeconfig --leader-elect=false --secure-port 0
  daemon kubelet kubelet --kubeconfig kubeconfig --config kubelet.yaml --node-ip $NODE --volume-plugin-dir "$STATE/plugins"
  # These zeros leave the kernel's connection tracking as it is.
  daemon proxy kube-proxy --kubeconfig kubeconfig --masquerade-all --oom-score-adj 0 --conntrack-max-per-core 0 \
    --conntrack-tcp-timeout-established 0 --conntrack-tcp-timeout-close-wait 0
  await kubectl wait --for condition=Ready node/node
  kubectl taint node node node.kubernetes.io/not-ready-
  await kubectl get serviceaccount default
}

main "$@"
