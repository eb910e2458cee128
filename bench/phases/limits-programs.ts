import type { LimitKind } from '../../shared/study/phases';

// Real programs, each set up so that one known thing holds it back. Those marked `isHeldOut` were not looked at
// while the rules in shared/phases/limits/ were made. docs/benchmarks.md has their first score.

export const CAUSES = [
  'quota',
  'one thread',
  'synced writes',
  'memory limit',
  'slow server',
  'load generator',
] as const;

export interface Resources {
  readonly cpus?: number;
  readonly memory_mb?: number;
}

export interface Program {
  readonly name: string;
  readonly cause: (typeof CAUSES)[number];
  readonly isHeldOut?: true;
  /** The right answer. With a server in a component of its own, `component` must be named too. */
  readonly kind: LimitKind;
  readonly component?: 'server' | 'client';
  /** It runs first, and may fill the folder `$DATA`. */
  readonly prepare?: string;
  /** The measured step. One that runs for a fixed time prints `Requests/sec:`, as wrk does. */
  readonly run: string;
  readonly host?: Resources;
  /** A service that listens on `$PORT`. Without a `host` of its own it shares the measured step's replica. */
  readonly server?: { readonly run: string; readonly host?: Resources };
}

/** Room for more than one thread, and still less than a machine of two cores, so that there is more to give. */
const SPARE = { cpus: 1.4 };
const node = (code: string): string => `node -e '${code}'`;
const python = (...lines: string[]): string => `python3 -c '${lines.join('\n')}'`;
const NUMBERS = 'seq 1 2000000 > numbers';
const BIG_FILE = 'head -c 160M /dev/urandom > big && sync big';
const SMALL_MEMORY = { memory_mb: 80, ...SPARE };
const wrk = (connections: number, options = ''): string =>
  `wrk -t1 -c${connections} -d3s --timeout 10 ${options} "http://127.0.0.1:$PORT/"`;
const nodeServer = (handler: string): string =>
  `exec ${node(`require("http").createServer((_, reply) => { ${handler} }).listen(process.env.PORT, "127.0.0.1")`)}`;
const pythonServer = (work: string): string =>
  `exec ${python(
    'import http.server as h, os, time',
    'class Handler(h.BaseHTTPRequestHandler):',
    '  def log_message(*_): pass',
    `  def do_GET(self): ${work}; self.send_response(200); self.send_header("Content-Length", "0"); self.end_headers()`,
    'h.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()',
  )}`;
const HASHING = 'require("crypto").pbkdf2Sync("a", "b", 2000, 32, "sha256"); reply.end()';
const NGINX = `echo "daemon off; master_process off; pid pid; error_log stderr; events {} http { access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server { listen 127.0.0.1:$PORT; return 200 ok; } }" > conf; PATH=$PATH:/usr/sbin; exec nginx -p "$PWD/" -c conf`;
const curl = (requests: number, options = ''): string =>
  `curl -sS ${options} "http://127.0.0.1:$PORT/?[1-${requests}]" > /dev/null`;
const pythonClient = (requests: number): string =>
  python(
    'import http.client, os',
    'c = http.client.HTTPConnection("127.0.0.1", int(os.environ["PORT"]))',
    `for _ in range(${requests}): c.request("GET", "/"); c.getresponse().read()`,
  );

type Variant = Omit<Program, 'cause' | 'kind'> & Partial<Pick<Program, 'kind'>>;

function heldBy(
  cause: Program['cause'],
  usual: Pick<Program, 'kind'> & Partial<Program>,
  variants: Variant[],
): Program[] {
  return variants.map((variant) => ({ cause, ...usual, ...variant }));
}

export const PROGRAMS: readonly Program[] = [
  ...heldBy('quota', { kind: 'cores', prepare: NUMBERS }, [
    { name: 'gzip', host: { cpus: 0.3 }, run: 'gzip -c numbers > /dev/null' },
    { name: 'xz, 4 threads', host: { cpus: 0.5 }, run: 'xz -1 -T4 -c numbers numbers > /dev/null' },
    { name: 'a loop of short processes', host: { cpus: 0.4 }, run: 'for n in $(seq 1000); do expr $n + 1; done' },
    { name: 'sort', host: { cpus: 0.5 }, run: 'sort -r numbers numbers numbers > /dev/null' },
    {
      name: 'scrypt in a pool',
      host: { cpus: 0.6 },
      run: node('for (let n = 0; n < 28; n++) require("crypto").scrypt("a", "b", 32, () => {})'),
    },
    {
      name: 'hashes in Perl',
      isHeldOut: true,
      host: { cpus: 0.4 },
      run: "perl -ne '$seen{$_ % 50000}++' numbers numbers numbers",
    },
    {
      name: 'three checksums at once',
      isHeldOut: true,
      host: { cpus: 0.7 },
      run: 'seq 45 | xargs -P3 -I{} sha512sum numbers',
    },
  ]),
  ...heldBy('one thread', { kind: 'thread', host: SPARE }, [
    { name: 'awk', run: "awk 'BEGIN { for (n = 0; n < 4e7; n++) s += n % 7 }'" },
    {
      name: 'JSON in Node',
      run: node(
        'const a = Array.from(Array(2e4), (_, n) => ({ n })); for (let n = 0; n < 400; n++) JSON.parse(JSON.stringify(a))',
      ),
    },
    {
      name: "Python's threads under one lock",
      run: python(
        'import threading',
        'def work():',
        '  for n in range(12000000): n * n',
        'for _ in range(4): threading.Thread(target=work).start()',
      ),
    },
    {
      name: 'a query in SQLite',
      run: 'sqlite3 :memory: "with recursive c(n) as (select 1 union all select n + 1 from c limit 8000000) select sum(n) from c"',
    },
    { name: 'a pipe into xz', run: 'seq 1 500000 | xz -6 -T1 > /dev/null' },
    { name: 'sed', isHeldOut: true, prepare: NUMBERS, run: "sed -E 's/(.)(.)/\\2\\1/g' numbers > /dev/null" },
    {
      name: 'one zlib job after another',
      isHeldOut: true,
      prepare: NUMBERS,
      run: node(
        'require("fs").createReadStream("numbers").pipe(require("zlib").createBrotliCompress({ params: { 1: 9 } })).resume()',
      ),
    },
  ]),
  ...heldBy('synced writes', { kind: 'disk', host: SPARE }, [
    { name: 'dd', run: 'dd if=/dev/zero of="$DATA/out" bs=4k count=8000 oflag=dsync' },
    {
      name: 'commits in SQLite',
      run: `(echo 'create table t(n);'; seq -f 'insert into t values (%g);' 2000) | sqlite3 "$DATA/db"`,
    },
    {
      name: 'four logs in Node',
      run: node(
        'for (const name of "abcd") require("fs/promises").open(process.env.DATA + "/" + name, "w").then(async (file) => { for (let n = 0; n < 3000; n++) { await file.write("line"); await file.sync() } })',
      ),
    },
    {
      name: 'a mail spool in Python',
      run: python(
        'import os',
        'for n in range(5000):',
        '  with open(os.environ["DATA"] + "/new", "w") as f: f.write("x" * 2000); f.flush(); os.fsync(f.fileno())',
        '  os.rename(f.name, f.name + str(n))',
      ),
    },
    { name: 'shred', run: 'head -c 64k /dev/zero > "$DATA/secret"; shred -n 20000 "$DATA/secret"' },
    {
      name: "SQLite's write-ahead log",
      isHeldOut: true,
      run: `(echo 'pragma journal_mode=wal; create table t(n);'; seq -f 'insert into t values (%g);' 12000) | sqlite3 "$DATA/db"`,
    },
    {
      name: 'two writers in Perl',
      isHeldOut: true,
      run: `perl -MIO::Handle -e 'my $child = fork; open my $log, ">", "$ENV{DATA}/$$"; for (1..10000) { syswrite $log, "x" x 300; $log->sync } wait if $child'`,
    },
  ]),
  ...heldBy('memory limit', { kind: 'memory', host: SMALL_MEMORY, prepare: BIG_FILE }, [
    { name: 'cat, again and again', run: 'for _ in $(seq 20); do cat big > /dev/null; done' },
    {
      name: 'random reads in Python',
      run: python(
        'import os, random',
        'f = os.open("big", os.O_RDONLY)',
        'for _ in range(50000): os.pread(f, 4096, 4096 * random.randrange(40000))',
      ),
    },
    {
      name: 'a mapped file',
      run: python(
        'import mmap, os, random',
        'm = mmap.mmap(os.open("big", os.O_RDONLY), 0, prot=mmap.PROT_READ)',
        'm.madvise(mmap.MADV_RANDOM)',
        'for _ in range(50000): m[random.randrange(len(m))]',
      ),
    },
    {
      name: 'look-ups in SQLite',
      prepare: 'sqlite3 db "create table t as select randomblob(2000) b from generate_series(1, 80000)"',
      run: 'sqlite3 db "select sum(length(hex((select b from t where rowid = 1 + value * 7919 % 80000)))) from generate_series(1, 50000)"',
    },
    {
      name: 'grep, again and again',
      run: 'for _ in $(seq 12); do LC_ALL=C grep -caF needle big || true; done',
    },
    { name: 'tac, again and again', isHeldOut: true, run: 'for _ in $(seq 6); do tac big > /dev/null; done' },
    {
      name: 'random reads in Node',
      isHeldOut: true,
      run: node(
        'const fs = require("fs"), f = fs.openSync("big"), b = Buffer.alloc(16384); for (let n = 0; n < 30000; n++) fs.readSync(f, b, 0, 16384, 16384 * Math.floor(Math.random() * 10000))',
      ),
    },
  ]),
  ...heldBy('slow server', { kind: 'cores', component: 'server' }, [
    { name: 'wrk, and Node under a quota', run: wrk(8), server: { run: nodeServer(HASHING), host: { cpus: 0.3 } } },
    {
      name: 'wrk, and one thread of Node',
      kind: 'thread',
      run: wrk(8),
      server: { run: nodeServer(HASHING), host: SPARE },
    },
    {
      name: 'curl, and a server that delays',
      kind: 'waiting',
      component: 'client',
      run: curl(130),
      server: { run: nodeServer('setTimeout(() => reply.end(), 25)'), host: SPARE },
    },
    {
      name: 'curl, and one thread of Python',
      kind: 'thread',
      run: curl(180),
      server: { run: pythonServer('sum(range(1000000))'), host: SPARE },
    },
    {
      name: 'wrk, and nginx under a quota',
      run: wrk(16),
      server: { run: NGINX, host: { cpus: 0.2 } },
    },
    {
      name: 'a client in Python, and Python under a quota',
      isHeldOut: true,
      run: pythonClient(300),
      server: { run: pythonServer('sum(range(200000))'), host: { cpus: 0.4 } },
    },
    {
      name: 'four curls, and JSON in Node',
      isHeldOut: true,
      kind: 'thread',
      run: curl(500, '--no-progress-meter -Z --parallel-max 4'),
      server: {
        run: nodeServer('reply.end(JSON.stringify(Array.from(Array(3e4), Math.random)).slice(0, 9))'),
        host: SPARE,
      },
    },
  ]),
  ...heldBy('load generator', { kind: 'thread', component: 'client', server: { run: NGINX, host: SPARE } }, [
    { name: 'wrk under a quota', kind: 'cores', host: { cpus: 0.2 }, run: wrk(16) },
    { name: 'a client in Python', run: pythonClient(20000) },
    {
      name: "Node's fetch, beside nginx",
      component: undefined,
      host: SPARE,
      server: { run: NGINX },
      run: node(
        'for (let n = 0; n < 8; n++) (async () => { for (let n = 0; n < 700; n++) await (await fetch("http://127.0.0.1:" + process.env.PORT)).text() })()',
      ),
    },
    { name: 'one curl after another', run: `for _ in $(seq 450); do ${curl(1)}; done` },
    {
      name: 'wrk with a slow script',
      prepare: `echo 'request = function() local s = "" for n = 1, 400 do s = s .. math.random(9) end return wrk.format("GET", "/?" .. s) end' > slow.lua`,
      run: wrk(16, '-s slow.lua'),
    },
    { name: 'curl under a quota', isHeldOut: true, kind: 'cores', host: { cpus: 0.25 }, run: curl(10000) },
    {
      name: "Python's urllib",
      isHeldOut: true,
      run: python(
        'import os, urllib.request as u',
        'for _ in range(8000): u.urlopen("http://127.0.0.1:" + os.environ["PORT"]).read()',
      ),
    },
  ]),
];
