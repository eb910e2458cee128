# UNTESTED: these scripts have never been run against a cluster.
# The worker needs kubectl, with a context whose namespace the pods may use.
name: kubernetes
space:
  cpus: [1, 2, 4]
budget: 3
hosts:
  default:
    kind: script
    env:
      CPUS: { from: cpus }
    create: |
      kubectl apply -f - <<END
      apiVersion: v1
      kind: Pod
      metadata:
        name: $SONDE_HOST
        labels: {sonde.host: $SONDE_HOST}
      spec:
        restartPolicy: Never
        terminationGracePeriodSeconds: 1
        containers:
          - name: main
            image: debian:stable-slim
            command: [sh, -c, 'while :; do sleep 86400 & wait; done']
            resources:
              limits: {cpu: "$CPUS", memory: 1Gi}
      END
      kubectl annotate --overwrite pod "$SONDE_HOST" "sonde.study=$SONDE_STUDY" "sonde.expires=$SONDE_EXPIRES"
      kubectl wait --for=condition=Ready --timeout=10m "pod/$SONDE_HOST"
      echo "address=$(kubectl get pod "$SONDE_HOST" -o 'jsonpath={.status.podIP}')" >> "$SONDE_OUTPUT"
    exec: exec kubectl exec -i "$SONDE_HOST" -- sh
    destroy: kubectl delete pod -l "sonde.host=$SONDE_HOST"
run: head -c 200000000 /dev/urandom | gzip > /dev/null
