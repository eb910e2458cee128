import { setImmediate as turn } from 'node:timers/promises';
import { MeasurementLock } from '../../activities/compute/measurement-lock';

test('measurements run together, never beside a computation, and neither starves the other', async () => {
  const gate = new MeasurementLock();
  const active = new Map();
  const enter = (name, work, signal) =>
    gate.during(work, () => new Promise((leave) => active.set(name, leave)), signal);
  const leave = async (name) => {
    active.get(name)();
    active.delete(name);
    await turn();
  };
  const impatient = new AbortController();
  enter('m1', 'measuring');
  enter('m2', 'measuring');
  const abandoned = enter('c0', 'computing', impatient.signal);
  enter('c1', 'computing');
  enter('m3', 'measuring');
  impatient.abort(new Error('cancelled'));
  await expect(abandoned).rejects.toThrow('cancelled');
  await turn();
  expect([...active.keys()]).toEqual(['m1', 'm2']);
  await leave('m1');
  expect([...active.keys()]).toEqual(['m2']);
  await leave('m2');
  expect([...active.keys()]).toEqual(['c1']);
  await leave('c1');
  expect([...active.keys()]).toEqual(['m3']);
});
