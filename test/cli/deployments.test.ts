import fs from 'node:fs';
import { Client, Connection } from '@temporalio/client';
import { isAlive } from '../support/processes';
import { project } from '../support/sonde';

const study = (steps) => ({ name: 'demo', space: { size: [1, 2], mode: ['on', 'off'], fixed: [7] }, budget: 1, steps });
const WAIT_FOR_GO = 'until [ -e "$SONDE_SOURCE/go" ]; do sleep 0.05; done';

test.concurrent('deploy shows output while the step still runs, and logs shows it afterwards', async () => {
  const place = project();
  const steps = [
    { id: 'flaky', run: 'printf "try \\033[2J$SONDE_ATTEMPT\\n"; [ $SONDE_ATTEMPT = 2 ]', retry: { backoff: '1ms' } },
    { id: 'bench', measure: true, run: `echo "got $size $mode $fixed"; ${WAIT_FOR_GO}; printf bye` },
  ];
  place.write('study.yaml', study(steps));
  const deploying = place.start(['deploy', 'study.yaml', 'size=2', 'mode=on', '--json']);
  await deploying.said(/bench \| got 2 on 7/);
  place.write('go', '');
  const { status, stdout, stderr } = await deploying.done;
  expect([status, JSON.parse(stdout).status]).toEqual([0, 'ok']);
  expect(stderr.match(/\| .*/g)).toEqual([
    '| try \\u001b[2J1',
    '| [sonde: exited with status 1]',
    '| try \\u001b[2J2',
    '| got 2 on 7',
    '| bye',
  ]);

  const [, id] = stderr.match(/Deployment (\S+)/);
  expect((await place.sonde('logs', id)).stdout).toMatch(
    /flaky, attempt 1\ntry \\u001b.*flaky, attempt 2\n.*bench, attempt 1\ngot 2 on 7\nbye\n$/s,
  );
  expect(JSON.parse((await place.sonde('logs', id, '--step', 'bench', '--json')).stdout)).toMatchObject([
    { text: 'got 2 on 7\nbye' },
  ]);
  expect(await place.sonde('logs', id, '--step', 'bnech')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "bench"?'),
  });
  expect(await place.sonde('logs', 'nothing')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no study or deployment'),
  });
});

test.concurrent('deploy --keep leaves a failed deployment up and follows its service, until Ctrl-C', async () => {
  const place = project();
  const steps = [
    {
      id: 'serve',
      ports: ['PORT'],
      service: `echo $$ > pid; ${WAIT_FOR_GO}; echo still here; exec sleep 600`,
      ready: { run: 'test -s pid' },
    },
    { id: 'bench', measure: true, run: 'exit 78' },
  ];
  place.write('study.yaml', study(steps));
  const deploying = place.start(['deploy', 'study.yaml', 'size=1', 'mode=off', '--keep']);
  const [, folder] = await deploying.said(/until Ctrl-C:\n.* PORT=\d+ {2}(.*)\n/);
  const pid = fs.readFileSync(`${folder}/pid`, 'utf8');
  place.write('go', '');
  await deploying.said(/serve \| still here/);
  expect(isAlive(pid)).toBe(true);
  expect(await deploying.kill('SIGINT')).toMatchObject({ status: 1, stdout: expect.stringMatching(/^infeasible: /) });
  expect([isAlive(pid), fs.existsSync(folder)]).toEqual([false, false]);
});

test.concurrent('deploy names every wrong value before it starts a server', async () => {
  const place = project();
  place.write('study.yaml', study([{ id: 'bench', measure: true, run: 'true' }]));
  const { status, stderr } = await place.sonde('deploy', 'study.yaml', 'size=3', 'mdoe=on');
  expect([status, place.has('.sonde/temporal')]).toEqual([2, false]);
  expect(stderr).toMatch(/Did you mean "mode"\?.*"size" is never 3.*"mode" needs a value/s);
});

test.concurrent('cleanup spares a deployment whose command was killed, until that has been cancelled', async () => {
  const place = project();
  expect(await place.sonde('cleanup')).toMatchObject({ status: 0, stdout: 'Nothing to clean up.\n' });
  const bench = {
    id: 'bench',
    measure: true,
    run: 'echo "pid $$"; exec sleep 600',
    teardown: 'touch "$SONDE_SOURCE/undone"',
  };
  place.write('study.yaml', study([bench]));
  const deploying = place.start(['deploy', 'study.yaml', 'size=1', 'mode=on']);
  const [, id, pid] = await deploying.said(/Deployment (\S+).*pid (\d+)/s);
  await deploying.kill();
  const dev = place.start(['dev', '--port', String(place.server.running().ports.grpc)]);
  await dev.said(/Task queue/);
  expect(await place.sonde('cleanup')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining(`sonde cancel ${id}`),
  });
  expect(isAlive(pid)).toBe(true);

  const connection = await Connection.connect({ address: `127.0.0.1:${place.server.running().ports.grpc}` });
  await new Client({ connection }).workflow.getHandle(id).cancel();
  await connection.close();
  expect(await place.sonde('cleanup')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('2 resources destroyed, 0 left'),
  });
  expect([isAlive(pid), place.has('undone')]).toEqual([false, true]);
});
