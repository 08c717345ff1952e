import { parse, stringify, TomlError } from 'smol-toml';
import { type Format, lineEndOf, SERVER_NAME } from './format.js';

const SECTION = 'mcp_servers';
const OUR_HEADER = new RegExp(String.raw`^\s*\[\s*["']?${SECTION}["']?\s*\.\s*["']?${SERVER_NAME}["']?\s*[.\]]`);

/** Rewrites the lines of Genkan's tables, but not their comments. Each line comes with the line ends before it. */
function mapOurLines(text: string, rewrite: (line: string) => string): string {
  let inOurs = false;
  return text.replace(/[\r\n]*[^\r\n]*/g, (line) => {
    if (/^\s*\[/.test(line)) inOurs = OUR_HEADER.test(line);
    return inOurs && !/^\s*(?:#|$)/.test(line) ? rewrite(line) : line;
  });
}

/** Codex's `config.toml`. */
export const tomlFormat: Format = {
  section: SECTION,
  parse(text) {
    try {
      return parse(text, { integersAsBigInt: 'asNeeded' });
    } catch (error) {
      // The parser's own message quotes the file, which may hold tokens.
      throw error instanceof TomlError ? new Error(`line ${error.line} is not valid TOML`) : error;
    }
  },
  add(text, server) {
    const eol = lineEndOf(text);
    const table = stringify({ [SECTION]: { [SERVER_NAME]: server } })
      .trim()
      .replaceAll('\n', eol);
    if (!text) return table + eol;
    const body = text.replace(/\r?\n$/, '');
    return body + eol + eol + table + text.slice(body.length);
  },
  setCommand: (text, command) =>
    mapOurLines(text, (line) =>
      line.replace(/^(\s*command\s*=\s*)(?:"(?:[^"\\]|\\.)*"|'[^']*')/, (_, key) => key + JSON.stringify(command)),
    ),
  remove(text) {
    // Of the line ends before a table, `add` wrote two.
    const rest = mapOurLines(text, (line) => (/^[\r\n]*/.exec(line)?.[0] ?? '').replace(/(?:\r?\n){1,2}$/, ''));
    return OUR_HEADER.test(text) && !rest.trim() ? '' : rest;
  },
};
