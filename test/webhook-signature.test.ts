import { Webhook } from 'standardwebhooks';
import { headersFor } from '../activities/notify';

const BODY = JSON.stringify({ studyId: 'é' });
const ENCODED = Buffer.from('a key of twenty-four b..').toString('base64');

test('the reference library verifies a delivery whose secret starts with whsec_, and refuses a changed one', () => {
  const headers = headersFor('id', BODY, `whsec_${ENCODED}`);
  const receiver = new Webhook(`whsec_${ENCODED}`);
  expect(receiver.verify(BODY, headers)).toEqual({ studyId: 'é' });
  expect(() => receiver.verify(`${BODY} `, headers)).toThrow('No matching signature');
});

test('any other secret is the key itself, which the library must be told', () => {
  const headers = headersFor('id', BODY, ENCODED);
  expect(new Webhook(ENCODED, { format: 'raw' }).verify(BODY, headers)).toEqual({ studyId: 'é' });
  expect(() => new Webhook(ENCODED).verify(BODY, headers)).toThrow('No matching signature');
});
