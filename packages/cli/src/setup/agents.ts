import { multiselect } from '@clack/prompts';
import { GenkanError } from '@genkan/core';
import { type Agent, knownAgents } from '../agents/agents.js';
import { agentState, configureAgent } from '../agents/configure.js';
import { SERVER_NAME, type Server } from '../agents/format.js';
import { answerOf, tell } from '../terminal/ask.js';
import { sayJson } from '../terminal/output.js';

/** Offers to add Genkan to each agent that is found. One agent's unreadable file does not stop the others. */
export async function configureAgents(home: string, server: Server): Promise<void> {
  let failed = false;
  function attempt<Result>(agent: Agent, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      const { message, hint } = GenkanError.wrap(error);
      tell('warn', `${agent.title}: ${message}`, hint);
      failed = true;
      return undefined;
    }
  }

  const agents = knownAgents()
    .filter(({ found }) => found)
    .map((agent) => ({ agent, state: attempt(agent, () => agentState(agent, server)) }));
  const offered = agents.filter(({ state }) => state === 'absent').map(({ agent }) => agent);
  const chosen = offered.length
    ? await answerOf(
        multiselect({
          message: 'Add Genkan to these agents?',
          options: offered.map(({ name, title }) => ({ value: name, label: title })),
          initialValues: offered.map(({ name }) => name),
          required: false,
        }),
      )
    : [];

  const wanted = agents.filter(({ agent, state }) => (state === 'absent' ? chosen.includes(agent.name) : state));
  for (const { agent, state } of wanted) {
    attempt(agent, () => {
      configureAgent(home, agent, server);
      tell('success', `${agent.title} ${state === 'ok' ? 'already has Genkan' : 'has Genkan from its next start'}.`);
    });
  }
  if (failed || !wanted.length) {
    // Outside the guide's frame, so that it can be copied.
    tell('info', 'To add Genkan to an MCP client by hand, give it this server:');
    sayJson({ [SERVER_NAME]: server });
  }
}
