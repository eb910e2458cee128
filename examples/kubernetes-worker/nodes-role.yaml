# Optional. With the sizes of the nodes, a worker can tell that a deployment's pods will never all fit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: sonde-worker }
rules:
  - { apiGroups: [""], resources: [nodes], verbs: [list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: sonde-worker }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sonde-worker }
subjects:
  - { kind: ServiceAccount, name: sonde-worker, namespace: sonde }
