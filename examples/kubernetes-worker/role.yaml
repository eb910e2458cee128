# All that a worker needs to run studies on pods in the namespace "sonde".
apiVersion: v1
kind: Namespace
metadata: { name: sonde }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: sonde-worker, namespace: sonde }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: sonde-worker, namespace: sonde }
rules:
  - { apiGroups: [""], resources: [pods], verbs: [create, get, list, delete] }
  # Steps run in a shell over WebSocket, which needs get, and from Kubernetes 1.35 also create.
  - { apiGroups: [""], resources: [pods/exec], verbs: [create, get] }
  # Events say why a pod does not start, and that an autoscaler is adding a node.
  - { apiGroups: [""], resources: [events], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: sonde-worker, namespace: sonde }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: sonde-worker }
subjects:
  - { kind: ServiceAccount, name: sonde-worker, namespace: sonde }
