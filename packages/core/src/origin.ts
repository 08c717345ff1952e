import { GenkanError } from './errors.js';

/** The origin of an http(s) URL. Any other URL has none, `blob:` and `data:` included. */
export function webOrigin(url: string | undefined): string | undefined {
  if (!url || !/^https?:/i.test(url) || !URL.canParse(url)) return undefined;
  return new URL(url).origin;
}

/**
 * Reads an address as people and models type it. A bare host gets `https://`, or `http://` if it is this computer.
 * @throws `INVALID_ARGUMENT` for anything but an http(s) address.
 */
export function parseWebUrl(address: string): URL {
  const typed = address.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(typed);
  const isLocal = /^(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|\[::1\])(?:[:/?#]|$)/i.test(typed);
  const url = hasScheme ? typed : `${isLocal ? 'http' : 'https'}://${typed}`;
  if (/^[/\\.]/.test(typed) || !webOrigin(url)) {
    throw new GenkanError(
      'INVALID_ARGUMENT',
      `${JSON.stringify(typed.slice(0, 100))} is not an http(s) address.`,
      'Give a full URL, such as https://example.com/path.',
    );
  }
  return new URL(url);
}

/** Whether this is exactly an origin as a browser writes it, and so no pattern. */
export function isWebOrigin(text: string): boolean {
  return webOrigin(text) === text && !/[*%]/.test(text);
}

/** The host permission for one origin. It names the port, because a pattern without one matches every port. */
export function originPattern(origin: string): string {
  const { protocol, hostname, port } = new URL(origin);
  return `${protocol}//${hostname}:${port || (protocol === 'https:' ? 443 : 80)}/*`;
}
