import fc from 'fast-check';
import { PIECE_LENGTH, Secrets, unmaskedEnd } from '../../shared/deployment/secrets';

const secretsOf = (...values) => new Secrets(new Map(values.map((value, index) => [`S${index}`, value])));
const text = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'a', 'b', 'b', "'", '\n'), maxLength, size: 'max' });
const someSecrets = fc.array(text(14), { maxLength: 3 });
const seeded = { seed: 1, numRuns: 1000 };
const piecesOf = (value) =>
  value
    .split('\n')
    .filter((line) => /\w/.test(line))
    .flatMap((line) =>
      Array.from({ length: Math.max(1, line.length - PIECE_LENGTH + 1) }, (_, at) => line.slice(at, at + PIECE_LENGTH)),
    );

test('a stream is masked as its whole text would be, wherever its chunks are cut, and shows no piece', () => {
  const property = fc.property(someSecrets, fc.array(text(9)), (values, chunks) => {
    const secrets = secretsOf(...values);
    const stream = secrets.maskStream();
    const shown = chunks.map(stream.push).join('') + stream.end();
    expect(shown).toBe(secrets.mask(chunks.join('')));
    expect(values.flatMap(piecesOf).filter((piece) => shown.includes(piece))).toEqual([]);
  });
  fc.assert(property, seeded);
});

test('sealed text holds no piece of a secret and reads back unchanged', () => {
  const property = fc.property(someSecrets, text(60), (values, plain) => {
    const secrets = secretsOf(...values);
    const sealed = secrets.seal(plain);
    expect(secrets.unseal(sealed)).toBe(plain);
    const parts = sealed.filter((part) => typeof part === 'string');
    expect(values.flatMap(piecesOf).filter((piece) => parts.some((part) => part.includes(piece)))).toEqual([]);
  });
  fc.assert(property, seeded);
});

test('a whole secret is read back as its new value, and a piece of a changed one is refused', () => {
  expect(secretsOf('battery staple').unseal(secretsOf('correct horse').seal('a=correct horse'))).toBe(
    'a=battery staple',
  );
  const piece = secretsOf('correct horse').seal('a=correct');
  expect(() => secretsOf('battery staple').unseal(piece)).toThrow(/S0 has changed/);
  expect(() => secretsOf('').unseal(piece)).toThrow(/S0 is not set/);
});

test('a secret that contains another is hidden whole, and its characters are not a pattern', () => {
  expect(secretsOf('p.ss', 'p.ss(word').mask('p.ss(word pass p.ss')).toBe('*** pass ***');
});

test('a cut through a secret shows no part of it', () => {
  const secrets = secretsOf('correct horse');
  expect(secrets.mask('ect horse and correct ho')).toBe('*** and ***');
  expect(secrets.mask('is correct horse', 0, 5)).toBe('is ***');
  expect(unmaskedEnd('hunter2 was wrong', 13)).toBe(' was wrong');
});

test('a secret is recognised as a shell, JSON and a URL quote it, and its bare brackets are left alone', () => {
  const secrets = secretsOf('a\'b"c/d e', '{\n"k": "v"\n}');
  expect(secrets.mask(`'a'\\''b"c/d e' "a'b\\"c/d e" ?a%27b%22c%2Fd%20e {}`)).toBe(`'***' "***" ?*** {}`);
});
