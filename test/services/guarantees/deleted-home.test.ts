import fs from 'node:fs';
import { Sonde } from '../../../client';
import { gatedStudy } from '../../support/gate';
import { isAlive } from '../../support/processes';
import { devProject, project } from '../../support/sonde';

/** A study with a service, whose measurement waits for ever. */
function servedStudy() {
  const gate = gatedStudy({ budget: 1 });
  const { run, ...rest } = gate.study;
  const steps = [
    { id: 'serve', service: 'echo $$ > "$GATE/service"; exec sleep 600', ready: { run: 'test -s "$GATE/service"' } },
    { id: 'bench', measure: true, run },
  ];
  return {
    study: { ...rest, components: { app: { steps } } },
    pids: async () => [...(await gate.waiting()), fs.readFileSync(`${rest.env.GATE}/service`, 'utf8')],
  };
}

async function expectToEndWithHome(home, commands, pids) {
  fs.rmSync(home, { recursive: true, maxRetries: 5 });
  for (const command of commands) {
    expect(await command.done).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(`SONDE_HOME (${home}) was deleted`),
    });
  }
  expect(pids.filter(isAlive)).toEqual([]);
}

test.concurrent('run and deploy fail and leave nothing running when their home is deleted', async () => {
  const [first, second] = [servedStudy(), servedStudy()];
  const place = project({ 'run.json': JSON.stringify(first.study), 'deploy.json': JSON.stringify(second.study) });
  const commands = [place.start(['run', 'run.json']), place.start(['deploy', 'deploy.json', 'a=1', 'b=1'])];
  const pids = [...(await first.pids()), ...(await second.pids()), place.server.running().pid];
  await expectToEndWithHome(place.home, commands, pids);
});

test.concurrent('so do a worker of another service, and dev', async () => {
  const place = await devProject();
  const sonde = new Sonde(place.client);
  const [first, second] = [servedStudy(), servedStudy()];

  // The server outlives dev, so that the other worker is alone on the task queue.
  await place.dev.kill();
  const other = project({}, { TEMPORAL_ADDRESS: place.address });
  const worker = other.start(['worker']);
  await sonde.start({ study: first.study }, { id: 'first' });
  await expectToEndWithHome(other.home, [worker], await first.pids());

  const dev = place.start(['dev', '--port', place.address.split(':')[1]]);
  await sonde.start({ study: second.study }, { id: 'second' });
  await expectToEndWithHome(place.home, [dev], [...(await second.pids()), place.server.running().pid]);
});
