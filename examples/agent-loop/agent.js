// An agent with the browser built in: node agent.js "What is in my open tab?"
import Anthropic from '@anthropic-ai/sdk';
import { createBroker, describeTools, TOOL_INSTRUCTIONS } from '@genkan/node';

const MAX_TURNS = 30;

const task = process.argv.slice(2).join(' ');
if (!task || !process.env.ANTHROPIC_API_KEY) {
  console.error('Usage: ANTHROPIC_API_KEY=… node agent.js <task>');
  process.exit(2);
}

const toBlock = (block) =>
  block.type === 'image'
    ? { type: 'image', source: { type: 'base64', media_type: block.mimeType, data: block.data } }
    : block;

const anthropic = new Anthropic();
const broker = await createBroker({ name: 'Example agent' });
const session = broker.session({ label: task });
const messages = [{ role: 'user', content: task }];

try {
  for (let turn = 0; ; turn++) {
    if (turn === MAX_TURNS) throw new Error(`The task was not done in ${MAX_TURNS} turns.`);
    const { content } = await anthropic.messages.create({
      model: process.env.ANTHROPIC_MODEL ?? 'claude-sonnet-5-6',
      max_tokens: 4096,
      system: TOOL_INSTRUCTIONS,
      tools: describeTools(broker.tools, 'anthropic'),
      messages,
    });
    const results = [];
    for (const block of content) {
      if (block.type === 'text') console.log(block.text);
      if (block.type !== 'tool_use') continue;
      // A refusal comes back as content, so the model can read why and try another way.
      const reply = await session.dispatch(block.name, block.input);
      results.push({
        type: 'tool_result',
        tool_use_id: block.id,
        content: reply.content.map(toBlock),
        is_error: reply.isError,
      });
    }
    if (results.length === 0) break;
    messages.push({ role: 'assistant', content }, { role: 'user', content: results });
  }
} finally {
  await broker.close();
}
