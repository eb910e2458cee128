image: node:22-slim
replicas: 1
cacheSize: 100
