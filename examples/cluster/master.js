// Keeps a list of workers, and counts primes by handing each idle worker the next range.
const http = require('node:http');

const workers = new Set();

async function countPrimes(below, tasks) {
  const edge = (task) => Math.floor((below * task) / tasks);
  let next = 0;
  let primes = 0;
  const keepBusy = async (worker) => {
    while (next < tasks) {
      const task = next++;
      const count = await (await fetch(`${worker}/count?from=${edge(task)}&to=${edge(task + 1)}`)).json();
      primes += count;
    }
  };
  await Promise.all([...workers].map(keepBusy));
  return { primes, workers: workers.size };
}

const routes = {
  '/workers': () => [...workers],
  '/join': (query) => workers.add(query.get('url')).size,
  '/leave': (query) => workers.delete(query.get('url')),
  '/job': (query) => countPrimes(Number(query.get('below')), Number(query.get('tasks'))),
};

http
  .createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://master');
    if (!routes[pathname]) return response.writeHead(404).end();
    console.log(pathname, searchParams.get('url') ?? '');
    response.end(JSON.stringify(await routes[pathname](searchParams)));
  })
  .listen(Number(process.env.PORT), process.env.SONDE_ADDRESS);
