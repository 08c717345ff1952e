import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';

const TYPES: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css', '.json': 'application/json' };

/** A body, typed by its path's extension and otherwise HTML, or a handler. */
export type Route = string | RequestListener;

export interface Site {
  origin: string;
  /** Routes can be added and replaced while the site runs. `*` takes every other path. */
  routes: Record<string, Route>;
  /** Each request so far, as `GET /path?query`. */
  requests: string[];
  url(path?: string): string;
  close(): Promise<void>;
}

/** Serves a site on a free loopback port. With `localhost` it is another site than `127.0.0.1`, in another process. */
export async function serve(routes: Record<string, Route> = {}, hostname = '127.0.0.1'): Promise<Site> {
  const requests: string[] = [];
  const server = createServer((request, response) => {
    const [path = '/'] = (request.url ?? '/').split('?');
    if (path !== '/favicon.ico') requests.push(`${request.method} ${request.url}`);
    const route = routes[path] ?? routes['*'];
    response.setHeader('content-type', `${TYPES[extname(path)] ?? 'text/html'}; charset=utf-8`);
    if (typeof route === 'function') return route(request, response);
    response.writeHead(route === undefined ? 404 : 200).end(route ?? 'Not found');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://${hostname}:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    routes,
    requests,
    url: (path = '/') => origin + path,
    async close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
