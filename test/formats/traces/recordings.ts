/** One recording, written as each tool would write it. Every writer takes the same rows. */

/** 2031-03-14 23:59:57 UTC, so that a recording of four rows passes midnight. */
export const START = Date.UTC(2031, 2, 14, 23, 59, 57) / 1000;

/** CPU in percent, memory in KiB, disk and network in KiB/s. */
export const ROWS = [
  { cpu: 10, memory: 2048, disk: 0, network: 4 },
  { cpu: 85.5, memory: 4096, disk: 16, network: 8 },
  { cpu: 90, memory: 8192, disk: 512, network: 0 },
  { cpu: 3, memory: 8192, disk: 2048, network: 100 },
  { cpu: 2.5, memory: 3072, disk: 4, network: 900 },
];

const iso = (row) => new Date((START + row) * 1000).toISOString();
const date = (row) => iso(row).slice(0, 10);
const clock = (row) => iso(row).slice(11, 19);
const text = (...lines) => `${lines.flat(2).join('\n')}\n`;
const fixed = (value) => value.toFixed(2);

const SECTIONS = [
  [['CPU', '%user', '%system', '%iowait', '%idle'], ({ cpu }) => [['all', cpu - 1, 1, 0, 100 - cpu]]],
  [['tps', 'bread/s', 'bwrtn/s'], ({ disk }) => [[7, disk, disk]]],
  [['kbmemfree', 'kbmemused'], ({ memory }) => [[String(99_999_999 - memory), String(memory)]]],
  [
    ['IFACE', 'rxkB/s', 'txkB/s'],
    ({ network }) => [
      ['lo', 0, 0],
      ['eth0', network / 2, network / 2],
    ],
  ],
];
const printed = (cells) => cells.map((cell) => (typeof cell === 'number' ? fixed(cell) : cell));

export function sar(rows, time = clock) {
  const line = (stamp, cells) =>
    stamp +
    printed(cells)
      .map((cell) => cell.padStart(12))
      .join('');
  return text(
    'Linux 6.1.0 (db1) \t03/14/31 \t_x86_64_\t(2 CPU)',
    SECTIONS.map(([headings, cellsOf]) => [
      '',
      line(time(-1), headings),
      ...rows.flatMap((row, at) => cellsOf(row).map((cells) => line(time(at), cells))),
      line('Average:', cellsOf(rows[0])[0]),
    ]),
  );
}

const sadfLine = (at, cells) =>
  ['db1', 1, `${date(at)} ${clock(at)} UTC`, ...printed(cells)].join(';').replace(';all;', ';-1;');

export function sadfD(rows) {
  return text(
    SECTIONS.map(([headings, cellsOf]) => [
      `# hostname;interval;timestamp;${headings.join(';')}`,
      ...rows.flatMap((row, at) => cellsOf(row).map((cells) => sadfLine(at, cells))),
    ]),
  );
}

export function sadfDh(rows) {
  const headings = SECTIONS.map(([names]) => names.join(';') + (/^[A-Z]/.test(names[0]) ? '[...]' : ''));
  return text(
    `# hostname;interval;timestamp;${headings.join(';')}`,
    rows.map((row, at) =>
      sadfLine(
        at,
        SECTIONS.flatMap(([, cellsOf]) => cellsOf(row).flat()),
      ),
    ),
  );
}

export function sadfJ(rows) {
  const statistics = rows.map(({ cpu, memory, disk, network }, at) => ({
    timestamp: { date: date(at), time: clock(at), utc: 1, interval: 1 },
    'cpu-load': [
      { cpu: 'all', user: cpu - 1, system: 1, idle: 100 - cpu },
      { cpu: '0', user: 50, system: 1, idle: 49 },
    ],
    io: { tps: 7, 'io-reads': { bread: disk }, 'io-writes': { bwrtn: disk } },
    memory: { memused: memory, 'memused-percent': 1 },
    network: { 'net-dev': [{ iface: 'eth0', rxkB: network / 2, txkB: network / 2 }] },
  }));
  return JSON.stringify({ sysstat: { hosts: [{ nodename: 'db1', statistics, restarts: [] }] } }, null, 1);
}

export function vmstat(rows) {
  const header = [
    'procs ---memory--- ---io--- ---cpu--- ---timestamp---',
    ' r  b swpd free inact active bi bo us sy id UTC',
  ];
  const lines = rows.map(
    ({ cpu, memory, disk }, at) =>
      ` 1  0 0 500 9 ${memory} ${disk / 2} ${disk / 2} ${cpu - 1} 1 0 ${date(at)} ${clock(at)}`,
  );
  return text(header, lines.slice(0, 3), header, lines.slice(3));
}

export function dstat(rows) {
  const stamp = (at) => `${date(at).slice(8)}-${date(at).slice(5, 7)} ${clock(at)}`;
  return text(
    '"Dstat 0.7.3 CSV output"',
    '"Cmdline:","dstat -tcmdn --output out.csv",,,,"Date:","14 Mar 2031 23:59:57 UTC"',
    '',
    '"system","total cpu usage",,,"memory usage","dsk/total",,"net/total",',
    '"time","usr","sys","idl","used","read","writ","recv","send"',
    rows.map(({ cpu, memory, disk, network }, at) =>
      [stamp(at), cpu - 1, 1, 100 - cpu, memory * 1024, disk * 1024, 0, 0, network * 1024].join(),
    ),
  );
}

export function nmon(rows) {
  return text(
    [
      'AAA,progname,nmon',
      'AAA,host,db1',
      'CPU_ALL,CPU Total db1,User%,Sys%,Idle%,Busy',
      'MEM,Memory MB db1,memtotal,memfree,cached',
    ],
    [
      'NET,Network I/O db1,eth0-read-KB/s,eth0-write-KB/s,',
      'DISKWRITE,Disk Write KB/s db1,sda,sda1',
      'BBBP,000,/etc/release',
    ],
    rows.map(({ cpu, memory, disk, network }, at) => {
      const id = `T${String(at + 1).padStart(4, '0')}`;
      return [
        `ZZZZ,${id},${clock(at)},${date(at).slice(8)}-MAR-2031`,
        `CPU_ALL,${id},${cpu - 1},1,${100 - cpu},`,
        `MEM,${id},100000,${99_990 - memory / 1024},10`,
        `NET,${id},${network},0,`,
        `DISKWRITE,${id},${disk},${disk}`,
      ];
    }),
  );
}

const NAMES = ['cpu', 'memory', 'disk', 'network'];

export function prometheus(rows) {
  const result = NAMES.map((name) => ({
    metric: { __name__: name, job: 'db' },
    values: rows.map((row, at) => [START + at, String(row[name])]),
  }));
  return JSON.stringify({ status: 'success', data: { resultType: 'matrix', result } });
}

export function wideCsv(rows) {
  return text(
    `Time,${NAMES}`,
    rows.map((row, at) => [(START + at) * 1000, ...NAMES.map((name) => row[name])].join()),
  );
}

export function longCsv(rows) {
  return text(
    'Series;Time;Value',
    NAMES.map((name) => rows.map((row, at) => `${name};${iso(at)};${row[name]}`)),
  );
}

export function jsonLines(rows) {
  return text(rows.map((row, at) => JSON.stringify({ time: iso(at), cpu: 0, memory: 0, disk: 0, network: 0, ...row })));
}
