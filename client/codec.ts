import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Payload, PayloadCodec } from '@temporalio/common';
import { InputError, messageOf } from '../shared/errors';

/** What Temporal's default payload converter reads. */
const PLAIN_ENCODINGS = ['binary/null', 'binary/plain', 'json/plain'];

const NO_CODEC: PayloadCodec = { encode: async (payloads) => payloads, decode: async (payloads) => payloads };

/** The codec in the module that SONDE_CODEC names: its export `codec`, its default export, or the module itself. */
export async function loadCodec(file: string | undefined): Promise<PayloadCodec | undefined> {
  if (!file) return undefined;
  const exported = await import(pathToFileURL(path.resolve(file)).href).catch((error: unknown) => {
    throw new InputError(`SONDE_CODEC names ${file}, which cannot be loaded: ${messageOf(error).split('\n')[0]}`);
  });
  const codec = [exported.codec, exported.default?.codec, exported.default, exported].find(isCodec);
  if (!codec)
    throw new InputError(`SONDE_CODEC names ${file}, which must export "codec": an object with encode and decode.`);
  // A worker whose codec lacks its key would otherwise retry every task for ever.
  const trial = explaining(codec);
  await trial.decode(
    await trial.encode([{ metadata: { encoding: Buffer.from('json/plain') }, data: Buffer.from('{}') }]),
  );
  return codec;
}

/** The user's codec, or none, made to say why a payload cannot be read. */
export function explaining(codec: PayloadCodec = NO_CODEC): PayloadCodec {
  if (!isCodec(codec)) throw new InputError('codec must be an object with the functions encode and decode.');
  const call = async (verb: keyof PayloadCodec, ...values: Parameters<PayloadCodec['decode']>): Promise<Payload[]> => {
    try {
      return await codec[verb](...values);
    } catch (error) {
      throw new InputError(
        `The payload codec failed to ${verb} (${messageOf(error)}). Check that it has the right key.`,
      );
    }
  };
  return {
    encode: (...values) => call('encode', ...values),
    async decode(...values) {
      const payloads = await call('decode', ...values);
      const encodings = payloads.map(({ metadata }) => Buffer.from(metadata?.encoding ?? []).toString());
      const unknown = encodings.find((encoding) => !PLAIN_ENCODINGS.includes(encoding));
      if (unknown === undefined) return payloads;
      const cause = codec === NO_CODEC ? 'no payload codec is set' : 'the payload codec does not decode that';
      throw new InputError(
        `A payload has the encoding "${unknown}", and ${cause}. Give workers and clients the same codec, with SONDE_CODEC.`,
      );
    },
  };
}

function isCodec(value: Partial<PayloadCodec> | null | undefined): boolean {
  return typeof value?.encode === 'function' && typeof value.decode === 'function';
}
