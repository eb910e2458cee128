// Answers each path with a digest that is slow to work out, and remembers the latest ones.
const { pbkdf2Sync } = require('node:crypto');
const http = require('node:http');

const cache = new Map();

http
  .createServer(({ url }, response) => {
    const digest = cache.get(url) ?? pbkdf2Sync(url, 'salt', 2000, 32, 'sha256').toString('hex');
    cache.delete(url);
    cache.set(url, digest);
    if (cache.size > Number(process.env.CACHE_SIZE)) cache.delete(cache.keys().next().value);
    response.end(digest);
  })
  .listen(8080);
process.on('SIGTERM', () => process.exit());
