import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { type Format, lineEndOf, SERVER_NAME } from './format.js';

const splice = (text: string, start: number, end: number, insert = ''): string =>
  text.slice(0, start) + insert + text.slice(end);

const endOf = (node: Node): number => node.offset + node.length;

function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (!error) return tree;
  const line = text.slice(0, error.offset).split(lineEndOf(text)).length;
  throw new Error(`line ${line} is not valid JSON (${printParseErrorCode(error.error)})`);
}

function nodeAt(text: string, path: string[]): Node | undefined {
  const tree = treeOf(text);
  return tree && findNodeAtLocation(tree, path);
}

/** Puts the new member first, where it needs no comma on a line of the person's. */
function insertMember(text: string, object: Node, depth: number, key: string, value: unknown): string {
  const eol = lineEndOf(text);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const member = `\n"${key}": ${JSON.stringify(value, null, unit)}`.replaceAll('\n', eol + unit.repeat(depth + 1));
  const brace = object.offset + 1;
  if (object.length === 2) return splice(text, brace, brace, member + eol + unit.repeat(depth));
  const at = brace + (/^[ \t]*(?:\/\/[^\r\n]*)?(?=[\r\n])/.exec(text.slice(brace))?.[0].length ?? 0);
  return splice(text, at, at, object.children?.length ? `${member},` : member);
}

/** Where the comma after a node is, if it has one. */
function commaAfter(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined;
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function removeMember(text: string, path: string[]): string {
  const member = nodeAt(text, path)?.parent;
  const object = member?.parent;
  if (!member || !object?.children) return text;
  const [before, after] = [text.slice(object.offset + 1, member.offset), text.slice(endOf(member), endOf(object) - 1)];
  if (!before.trim() && !after.trim()) return splice(text, object.offset, endOf(object), '{}');

  // The line break before the member goes too, unless a line comment needs it to keep what follows alive.
  const lead = text.slice(0, member.offset);
  const lineStart = Math.max(lead.lastIndexOf('\n'), lead.lastIndexOf('\r')) + 1;
  const ownsLine = !lead.slice(lineStart).trim() && (/^,?[ \t]*[\r\n]/.test(after) || !before.includes('//'));
  const start = ownsLine ? lead.slice(0, lineStart).replace(/(?:\r\n|\n|\r)$/, '').length : member.offset;
  const comma = commaAfter(text, member);
  if (comma !== undefined) return splice(splice(text, comma, comma + 1), start, endOf(member));
  const rest = splice(text, start, endOf(member));
  const earlier = commaAfter(text, object.children.at(-2));
  return earlier === undefined ? rest : splice(rest, earlier, earlier + 1);
}

/** JSON, with or without comments. jsonc-parser's own `modify` reformats neighbouring lines and drops comments. */
export function jsonFormat(section: string, extra: object = {}): Format {
  return {
    section,
    parse(text) {
      const tree = treeOf(text);
      return tree ? getNodeValue(tree) : {};
    },
    add(text, server) {
      const entry = { ...extra, ...server };
      const eol = lineEndOf(text);
      const root = treeOf(text);
      if (!root) return this.add(`${text}${/[^\r\n]$/.test(text) ? eol : ''}{}${eol}`, server);
      const servers = findNodeAtLocation(root, [section]);
      return servers
        ? insertMember(text, servers, 1, SERVER_NAME, entry)
        : insertMember(text, root, 0, section, { [SERVER_NAME]: entry });
    },
    setCommand(text, command) {
      const node = nodeAt(text, [section, SERVER_NAME, 'command']);
      return node ? splice(text, node.offset, endOf(node), JSON.stringify(command)) : text;
    },
    remove: (text, wholeSection) => removeMember(text, wholeSection ? [section] : [section, SERVER_NAME]),
  };
}
