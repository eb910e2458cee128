// Runs in a pod, with no kubeconfig: makes the host of the given request, prints its name as seen there, and destroys it.
const { createHostProviders } = require('../../../../dist/activities/hosts/providers');
const { openStore } = require('../../../../dist/activities/store/open');

async function main(request) {
  const store = await openStore({ home: process.cwd() });
  const provider = await createHostProviders({ home: process.cwd(), store, environment: process.env }).of('kubernetes');
  const host = await provider.create(request, { files: async () => [] }, new AbortController().signal);
  process.stdout.write((await host.run({ id: 'job', command: 'hostname > "$SONDE_OUTPUT"', env: {} })).outputs);
  await provider.destroy(request);
  await store.close();
}

main(JSON.parse(process.argv[2]));
