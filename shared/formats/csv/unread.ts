import { InputError } from '../../errors';

const RECORD_WITH_SAR = 'Record with: sar -u -r -b -n DEV 1';

/** Text that would pass for a table of nonsense, by how it begins, each with what to do instead. */
const UNREAD_FORMATS: readonly (readonly [sign: RegExp, advice: string])[] = [
  [/^\s*<[?!a-z][^\n>]*>\s*</i, 'XML or HTML, which Sonde does not read. Export CSV, or JSON Lines'],
  [/^(avg-cpu:|Device:? +(tps|r\/s|rrqm\/s) )/m, `iostat's output, which Sonde does not read. ${RECORD_WITH_SAR}`],
  [/ (PID|TGID) .* Command$/m, `pidstat's output, which Sonde does not read. ${RECORD_WITH_SAR}`],
  [/^top - \d\d:/m, `top's output, which Sonde does not read. ${RECORD_WITH_SAR}`],
  [/^\d\d:\d\d:\d\d( \w+)?; \S+; /, "sadf's raw output, which Sonde does not read. Convert with sadf -d"],
  [/"(avg-cpu|disk_device)"/, `iostat's JSON, which Sonde does not read. ${RECORD_WITH_SAR}`],
  [/^disk- -+reads/, `the output of vmstat -d, which Sonde does not read. ${RECORD_WITH_SAR}`],
  [/^# TYPE \S+ (counter|gauge)$/m, "a scrape of one instant, and no trace. Save Prometheus's /api/v1/query_range"],
  [/^Benchmark\S+\s+\d+\s+[\d.]+ ns\/op/m, "Go's benchmark output, which Sonde does not read. Convert it to CSV"],
  [/^Benchmark .* Mode +(Cnt +)?Score /m, "JMH's printed summary, which Sonde does not read. Run JMH with -rf csv"],
];

export function refuseUnreadFormat(text: string, fileName: string): void {
  const unread = UNREAD_FORMATS.find(([sign]) => sign.test(text.slice(0, 8192)));
  if (unread) throw new InputError(`${fileName} is ${unread[1]}.`);
}
