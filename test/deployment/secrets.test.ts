import fc from 'fast-check';
import { Secrets } from '../../shared/deployment/secrets';

const secretsOf = (...values) => new Secrets(new Map(values.map((value, index) => [`S${index}`, value])));
const text = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', '.', '\n'), maxLength });
const seeded = { seed: 1, numRuns: 1000 };

test('a stream is masked as its whole text would be, wherever its chunks are cut', () => {
  const property = fc.property(fc.array(text(4), { maxLength: 3 }), fc.array(text(5)), (values, chunks) => {
    const secrets = secretsOf(...values);
    const stream = secrets.maskStream();
    expect(chunks.map(stream.push).join('') + stream.end()).toBe(secrets.mask(chunks.join('')));
  });
  fc.assert(property, seeded);
});

test('sealed text holds no secret and reads back unchanged', () => {
  const property = fc.property(fc.array(text(3), { maxLength: 3 }), text(30), (values, plain) => {
    const secrets = secretsOf(...values);
    const sealed = secrets.seal(plain);
    expect(secrets.unseal(sealed)).toBe(plain);
    const parts = sealed.filter((part) => typeof part === 'string');
    expect(values.filter((value) => value && parts.some((part) => part.includes(value)))).toEqual([]);
  });
  fc.assert(property, seeded);
});

test('a secret that contains another is hidden whole, and its characters are not a pattern', () => {
  expect(secretsOf('p.ss', 'p.ss(word').mask('p.ss(word pass p.ss')).toBe('*** pass ***');
});

test('an excerpt that cuts through a secret shows no part of it', () => {
  expect(secretsOf('correct horse').maskExcerpt('ect horse and correct ho')).toBe('*** and ***');
});
