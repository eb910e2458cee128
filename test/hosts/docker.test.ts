import { mayPass, versionWithin } from '../../activities/hosts/docker/engine';

test.each([
  ['1.12', '1.41', '1.41'],
  ['1.24', '1.51', '1.41'],
  ['1.44', '1.52', '1.44'],
  ['1.9', '1.40', '1.40'],
  [undefined, '1.39', '1.39'],
])('an engine with versions %s to %s is spoken to in %s', (MinAPIVersion, ApiVersion, version) => {
  expect(versionWithin({ MinAPIVersion, ApiVersion })).toBe(version);
});

test.each([
  [true, 'Get "https://registry.example/v2/": net/http: TLS handshake timeout'],
  [true, 'Get "https://registry.example/v2/": context deadline exceeded'],
  [true, 'Get "https://registry.example/v2/": dial tcp 192.0.2.1:443: i/o timeout'],
  [true, 'Get "https://registry.example/v2/": EOF'],
  [true, 'received unexpected HTTP status: 520 '],
  [true, 'error parsing HTTP 408 response body: invalid character'],
  [true, 'toomanyrequests: You have reached your pull rate limit'],
  [false, 'manifest for team/timeout:500 not found: manifest unknown'],
  [false, "pull access denied for timeout, repository does not exist or may require 'docker login'"],
  [false, 'Head "https://registry.example/v2/timeout/manifests/1": no basic auth credentials'],
  [false, 'Get "https://registry.example/v2/": dial tcp: lookup registry.example: no such host'],
])('it is %s that a pull may yet succeed after: %s', (isPassing, failure) => {
  expect(mayPass(failure)).toBe(isPassing);
});
