# A worker keeps nothing on its disk, so there may be any number, and any of them may be replaced.
apiVersion: apps/v1
kind: Deployment
metadata: { name: sonde-worker, namespace: sonde }
spec:
  replicas: 1
  selector:
    matchLabels: { app: sonde-worker }
  template:
    metadata:
      labels: { app: sonde-worker }
    spec:
      serviceAccountName: sonde-worker
      # This leaves time for the 30 s that a worker gives its running steps.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          # Name the image that you built from the Dockerfile and pushed.
          image: sonde-worker
          # The secret holds TEMPORAL_ADDRESS, SONDE_DATABASE_URL and the secrets that studies name.
          envFrom:
            - secretRef: { name: sonde-worker }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: studies, mountPath: /studies }
      volumes:
        - { name: tmp, emptyDir: {} }
        # A worker reads a study's files itself, so it cannot run one that is only on your machine.
        - { name: studies, configMap: { name: sonde-studies, optional: true } }
