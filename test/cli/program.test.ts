import { table } from '../../cli/terminal/table';
import { createProgram } from '../../dist/cli/program';
import { project } from '../support/sonde';

test('the list of commands gives each the usage that its own file defines', () => {
  expect(createProgram(() => false).helpInformation()).toBe(createProgram().helpInformation());
});

test('"sonde help NAME" and "sonde NAME --help" both load the command', async () => {
  const place = project();
  const { stdout } = await place.sonde('help', 'init');
  expect(stdout).toContain('sonde init redis.yaml');
  expect((await place.sonde('init', '--help')).stdout).toBe(stdout);
});

test('a table lines up wide characters and escaped control characters', () => {
  const rows = [
    ['日本語', '', 'wide'],
    ['  a\tb', '', ''],
    ['\u0001', '', 'escaped'],
  ];
  expect(table(rows).split('\n')).toEqual(['日本語    wide', '  a b', '\\u0001    escaped']);
});
