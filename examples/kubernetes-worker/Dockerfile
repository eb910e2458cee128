# A Sonde worker. Build it from the top of a clone:
#   docker build --file examples/kubernetes-worker/Dockerfile --tag sonde-worker .
ARG BASE=node:22-slim

FROM $BASE AS build
WORKDIR /sonde
COPY . .
RUN npm ci --include=dev --ignore-scripts && npm run build && npm prune --omit=dev --ignore-scripts

FROM $BASE
COPY --from=build /sonde/package.json /sonde/
COPY --from=build /sonde/node_modules /sonde/node_modules
COPY --from=build /sonde/dist /sonde/dist
ENV SONDE_HOME=/tmp/sonde
USER 1000:1000
ENTRYPOINT ["node", "/sonde/dist/cli/main.js"]
CMD ["worker"]
