import { unprovenChangeWarnings } from '../../shared/baseline/unproven-changes';

const metrics = {
  time: {
    importance: [
      { dimension: 'level', effect: 'seen' },
      { dimension: 'label', effect: 'unknown' },
    ],
  },
  bytes: {
    importance: [
      { dimension: 'level', effect: 'none' },
      { dimension: 'codec', effect: 'seen' },
    ],
  },
};
const warningsFor = (changes) => unprovenChangeWarnings({ changes }, metrics);

test('of several changes, one that moved no metric is named', () => {
  expect(warningsFor({ level: 2, label: 'blue' })).toEqual([
    { kind: 'unproven-changes', message: expect.stringContaining('in doubt: label.') },
  ]);
});

test('changes that each moved some metric need no warning, and the pairs prove a single one', () => {
  expect([warningsFor({ level: 2, codec: 'xz' }), warningsFor({ label: 'blue' })]).toEqual([[], []]);
});
