// Joins the master, and counts the primes in whatever range it is sent. With `leave`, it signs off instead.
const http = require('node:http');

const { SONDE_ADDRESS, PORT, master_url: masterUrl } = process.env;

function tellMaster(action) {
  return fetch(`${masterUrl}/${action}?${new URLSearchParams({ url: `http://${SONDE_ADDRESS}:${PORT}` })}`);
}

function countPrimes(from, to) {
  let count = 0;
  for (let number = Math.max(from, 2); number < to; number++) {
    let divisor = 2;
    while (divisor * divisor <= number && number % divisor !== 0) divisor++;
    if (divisor * divisor > number) count++;
  }
  return count;
}

function serve() {
  let hasJoined = false;
  const server = http.createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://worker');
    if (pathname === '/joined') return response.writeHead(hasJoined ? 200 : 503).end();
    response.end(String(countPrimes(Number(searchParams.get('from')), Number(searchParams.get('to')))));
  });
  server.listen(Number(PORT), SONDE_ADDRESS, async () => {
    hasJoined = (await tellMaster('join')).ok;
  });
}

if (process.argv[2] === 'leave') tellMaster('leave');
else serve();
