/** A key, `[0]`, `[-1]` or `["a key"]`. A bare key may hold anything but dots and square brackets, as k6's `p(95)` does. */
const PART = /(?:^|\.)([^.[\]"']+)|\.?\[(?:(-?\d+)|"([^"]*)"|'([^']*)')\]|(?:^|\.)"([^"]*)"/gy;

/** The keys of a path such as `results[0].mean`, which may start as in jq or JSONPath. Undefined when it is no path. */
export function parseJsonPath(path: string): string[] | undefined {
  const text = path.trim().replace(/^\$(?=[.[])/, '');
  const parts = [...text.matchAll(PART)];
  if (text === '' || parts.map(([part]) => part).join('') !== text) return undefined;
  return parts.map(([, ...forms]) => forms.find((form) => form !== undefined) as string);
}
