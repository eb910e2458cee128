// Any other error from a host is taken for transient, and the call is tried again.

/** The host is gone for good. The deployment starts again on new ones. */
export class HostLost extends Error {
  override readonly name = 'HostLost';
}

/** No retry can help: wrong credentials, an unknown image, a limit that cannot be enforced. The study stops. */
export class HostRefused extends Error {
  override readonly name = 'HostRefused';
}
