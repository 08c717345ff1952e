import { browserTools, DEFAULT_POLICY, ERROR_CODES } from '@genkan/core';
import { isToolEnabled, listTool } from '@genkan/core/protocol';
import { expect, test } from 'vitest';
import { decide } from '../../packages/extension-kit/src/gate/decide.js';

const WORDS = { free: 'runs', confirm: 'confirmed', presence: 'passkey', refuse: 'refused' };

const typeOf = (schema) =>
  schema.enum?.map((value) => `\`${value}\``).join(', ') ??
  schema.anyOf?.map(typeOf).join(' or ') ??
  (schema.type === 'array' ? `list of ${typeOf(schema.items)}` : schema.type);

function row(tool) {
  const { properties = {}, required = [] } = listTool(tool).inputSchema;
  const args = Object.entries(properties).map(
    ([name, schema]) =>
      `\`${name}${required.includes(name) ? '' : '?'}\`${schema.type === 'string' && !schema.enum ? '' : ` (${typeOf(schema)})`}`,
  );
  const gates = ['read', 'ask', 'act'].map(
    (level) => WORDS[decide({ tool: tool.name, effect: tool.risk, level, personsTab: false, policy: DEFAULT_POLICY })],
  );
  const composes = tool.scope === 'browser' && tool.leastRisk;
  const gate = composes
    ? 'that of each call'
    : [...(new Set(gates).size === 1 ? new Set(gates) : gates)].join(' / ') + (tool.leastRisk ? ' †' : '');
  const off = isToolEnabled(DEFAULT_POLICY, tool.name) ? '' : ' **Off by default.**';
  return `| \`${tool.name}\` | ${tool.description}${off} | ${args.join(', ')} | ${tool.risk} | ${gate} |`;
}

test('docs/tools.md is what the definitions say', async () => {
  const page = `# Tools

<!-- Generated from the definitions: npx vitest run test/docs --update -->

Arguments are strings unless a type is given, and \`?\` marks an optional one. A target is either a \`ref\` from a snapshot or a CSS
\`selector\` with one match. Without \`tabId\`, a tool works on the session's current tab. A ref may be sent as \`"@12"\`, \`"12"\` or
\`12\`, a number or boolean as a string, and an omitted argument as \`null\`.

The gate is given for a site at \`read\` / \`ask\` / \`act\`, under the default policy, in a tab that the session owns.

| Tool | What it does | Arguments | Risk | Gate |
|---|---|---|---|---|
${browserTools.map(row).join('\n')}

† Less for a plain link, a click that only focuses a field, and dismissing a dialog. A paste is confirmed even at \`act\`.
[Prompts](prompts.md) has the whole rule.

## Refusals

A refusal reads \`CODE: what happened. What to do next.\` The codes are:

${ERROR_CODES.map((code) => `\`${code}\``).join(', ')}.
`;
  await expect(page).toMatchFileSnapshot('../../docs/tools.md');
});
