# Tunes the values of a Helm chart. The worker installs a release, a pod sends it requests, and the teardown uninstalls it.
# The worker needs helm and kubectl. All three use the namespace of the kubeconfig's current context.
name: helm
space:
  replicas: [1, 2, 3]
  cache_size: [10, 100, 1000]
budget: 6
metrics:
  mean_ms: { min: 0 }
goal: { minimize: mean_ms }
env:
  IMAGE: node:22-slim
files: [chart, load.js]

hosts:
  default: { kind: local }
  cluster: { kind: kubernetes, image: "node:22-slim" }

components:
  release:
    steps:
      - id: install
        # $SONDE_HOST names the release, since it is unique to the deployment and the same when a step is tried again.
        run: |
          helm upgrade --install "$SONDE_HOST" "$SONDE_SOURCE/chart" --wait --timeout 5m \
            --set-string image="$IMAGE" --set replicas="$replicas" --set cacheSize="$cache_size"
          echo "address=$(kubectl get service "$SONDE_HOST" --output 'jsonpath={.spec.clusterIP}')" >> "$SONDE_OUTPUT"
        # It also runs after an install that failed or was cancelled.
        teardown: helm uninstall "$SONDE_HOST" --ignore-not-found --cascade foreground --wait

  load:
    host: cluster
    steps:
      - id: requests
        inputs: { address: release.install.address }
        measure: true
        timeout: 5m
        run: node "$SONDE_SOURCE/load.js"
