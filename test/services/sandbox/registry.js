// A registry on 127.0.0.1:5000 that asks for a login. Its one image, `published`, holds layer.tar of the working folder.
// The image `status-N` is answered with that status.
const { createHash } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { createServer } = require('node:http');

const LOGIN = `Basic ${Buffer.from('reader:let-me-pull').toString('base64')}`;
const blobs = new Map();

function addBlob(kind, content) {
  const digest = `sha256:${createHash('sha256').update(content).digest('hex')}`;
  const descriptor = { mediaType: `application/vnd.oci.image.${kind}`, digest, size: content.length };
  blobs.set(digest, { ...descriptor, content });
  return descriptor;
}

const layers = [addBlob('layer.v1.tar', readFileSync('layer.tar'))];
const rootfs = { type: 'layers', diff_ids: [layers[0].digest] };
const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
const settings = { os: 'linux', architecture, rootfs, config: { Entrypoint: ['false'] } };
const config = addBlob('config.v1+json', JSON.stringify(settings));
const manifest = addBlob('manifest.v1+json', JSON.stringify({ schemaVersion: 2, config, layers }));

createServer(({ url, headers }, response) => {
  const [, , image, , reference] = url.split('/');
  const refuse = (status, code, more) =>
    response
      .writeHead(status, { 'content-type': 'application/json', ...more })
      .end(JSON.stringify({ errors: [{ code, message: code.toLowerCase().replace('_', ' ') }] }));
  if (image?.startsWith('status-')) return response.writeHead(Number(image.slice('status-'.length))).end();
  if (headers.authorization !== LOGIN) return refuse(401, 'UNAUTHORIZED', { 'www-authenticate': 'Basic realm="test"' });
  if (!image) return response.end('{}');
  if (image !== 'published') return refuse(404, 'MANIFEST_UNKNOWN');
  const { mediaType, digest, size, content } = blobs.get(reference) ?? blobs.get(manifest.digest);
  return response
    .writeHead(200, { 'content-type': mediaType, 'content-length': size, 'docker-content-digest': digest })
    .end(content);
}).listen(5000, '127.0.0.1', () => console.log('listening'));
