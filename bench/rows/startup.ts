import { connectMcp } from '../../test/support/index.js';
import { countTokens } from '../results.js';
import { type Row, verify } from './row.js';

/** From spawning a server to holding its tool list, and what that list costs a model on every turn. */
export const startup: Row = async ({ results, interleave }) => {
  const time = results.measure('Start to tool list', 'ms', { goal: 1.4, nodeOnly: true });
  const tokens = results.measure('Tool list with instructions', 'tokens', { goal: 2 });
  await interleave(21, [time], async ({ id, command }, { isWarmUp, isFirst }) => {
    const start = performance.now();
    const { client, close } = await connectMcp({ mcp: command }, 'bench');
    try {
      let page = await client.listTools();
      const tools = [...page.tools];
      while (page.nextCursor) {
        page = await client.listTools({ cursor: page.nextCursor });
        tools.push(...page.tools);
      }
      const ms = performance.now() - start;
      verify(tools.length > 0, 'there are tools');
      if (!isWarmUp) time(id, ms);
      if (isFirst) tokens(id, countTokens(JSON.stringify(tools) + (client.getInstructions() ?? '')));
    } finally {
      await close();
    }
  });
};
