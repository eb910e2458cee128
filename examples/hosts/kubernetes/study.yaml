# How much processor and memory does a job need? Each run gets a pod of that size, in the current context's namespace.
# The smallest pod runs out of memory, which Sonde records as infeasible.
name: kubernetes
space:
  cpus: [0.25, 0.5, 1]
  memory_mb: [32, 256]
budget: 6
hosts:
  default:
    kind: kubernetes
    image: busybox:stable
    cpus: cpus
    memory_mb: memory_mb
run: seq 1500000 | sort -r > /dev/null
