import { createReadStream } from 'node:fs';
import { extname, join } from 'node:path';
import { expect, it } from 'vitest';
import { setUpReader } from './reader.js';

/** From Debian's python3-doc. */
const DOCS = '/usr/share/doc/python3/html';
const TYPES = { '.css': 'text/css', '.js': 'text/javascript', '.svg': 'image/svg+xml', '.html': 'text/html' };
const CONTROL = /\b(link|button|textbox|searchbox|checkbox|radio|combobox) ("(?:[^"\\]|\\.)*") @\d/g;

const reader = setUpReader();

/** The controls in Chrome's own accessibility tree that are drawn on the page, asked for without Genkan. */
const chromeControls = (tabId) =>
  reader.box.evaluate(async (tabId) => {
    const send = (method, params) => chrome.debugger.sendCommand({ tabId }, method, params);
    await chrome.debugger.attach({ tabId }, '1.3');
    const { nodes } = await send('Accessibility.getFullAXTree');
    const [{ nodes: dom, layout }] = (await send('DOMSnapshot.captureSnapshot', { computedStyles: [] })).documents;
    await chrome.debugger.detach({ tabId });
    const boxes = new Map(layout.nodeIndex.map((node, at) => [dom.backendNodeId[node], layout.bounds[at]]));
    return nodes.flatMap(({ ignored, role, name, backendDOMNodeId }) => {
      const [x, y, width, height] = boxes.get(backendDOMNodeId) ?? [];
      const kind = role?.value
        .replace(/^doc-(?:backlink|noteref|biblioref)$/, 'link')
        .replace('DisclosureTriangle', 'button');
      const isControl = /^(?:link|button|textbox|searchbox|checkbox|radio|combobox)$/.test(kind);
      return !ignored && isControl && width > 1 && height > 1 && x + width > 0 && y + height > 0
        ? [`${kind} ${name.value.replace(/\s+/g, ' ').trim()}`]
        : [];
    });
  }, tabId);

it.each(['library/functions.html', 'library/index.html', 'tutorial/controlflow.html'])(
  "has 98% of the visible controls that Chrome finds in Python's %s, by the same names",
  async (path) => {
    reader.site.routes['*'] = (request, response) => {
      const { pathname } = new URL(request.url, reader.site.origin);
      response.setHeader('content-security-policy', "default-src 'self' 'unsafe-inline' data:");
      response.setHeader('content-type', TYPES[extname(pathname)] ?? 'application/octet-stream');
      createReadStream(join(DOCS, pathname))
        .on('error', () => response.writeHead(404).end())
        .pipe(response);
    };
    await reader.mcp.ok('page_navigate', { url: reader.site.url(`/${path}`) });
    const expected = await chromeControls(reader.tabId);
    const snapshot = await reader.mcp.ok('page_snapshot', { maxTokens: 1_000_000 });
    const listed = [...snapshot.matchAll(CONTROL)].map(([, role, name]) => `${role} ${JSON.parse(name)}`);
    const missing = expected.filter(
      (control) => !listed.includes(control) || !listed.splice(listed.indexOf(control), 1),
    );
    expect(expected.length, `Is python3-doc installed in ${DOCS}?`).toBeGreaterThan(50);
    expect(missing.length / expected.length, missing.join('\n')).toBeLessThanOrEqual(0.02);
  },
);
